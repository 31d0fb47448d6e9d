import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { listFolder } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";

const words = (text: string): string[] => text.split(/\s+/);

const SYSTEM = words(`/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /snap /run/current-system
  /sys/devices/system/cpu /sys/fs/cgroup /System /Library /private/etc /private/var/select
  /private/var/db/timezone /private/var/db/dyld /private/var/db/xcode_select_link`);
/** Where version managers and package caches keep programs and code, and no credential. */
const IN_HOME = words(`.nvm .volta .pyenv .rbenv .rvm .asdf .tool-versions .sdkman/candidates .rustup .bun/bin
  .cargo/registry .cargo/git go/pkg/mod .m2/repository .gem/ruby .cache/node/corepack .cache/ms-playwright
  .cache/pypoetry/virtualenvs .local/share/mise .local/share/uv/python .local/share/uv/tools .local/share/pipx
  .local/pipx .local/share/fnm .local/share/pnpm .yarn/berry/cache .local/share/yarn/berry/cache`);
const IN_MAC_LIBRARY = [
  ...words("pnpm Python Java/JavaVirtualMachines Caches/ms-playwright Caches/pypoetry/virtualenvs"),
  ...words("fnm pipx uv/python uv/tools pypoetry/venv").map((path) => `Application Support/${path}`),
];
const IN_VARIABLES = words(`NVM_DIR VOLTA_HOME PYENV_ROOT ASDF_DATA_DIR MISE_DATA_DIR RUSTUP_HOME GOROOT GOMODCACHE
  JAVA_HOME VIRTUAL_ENV CONDA_PREFIX COREPACK_HOME`);
const BESIDE_BIN = ["lib", "lib64", "libexec", "include"];
/** A folder with one of these is one installation from top to bottom. */
const INSTALLATION_MARKS = ["conda-meta", "pyvenv.cfg", "pkg/tool", "lib/jvm.cfg"];

/** The system's folders, and those of the programs on PATH and in `binFolders`, wherever they are installed. */
export function toolchainFolders(binFolders: readonly string[]): string[] {
  const { env } = process;
  const onPath = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const bins = [...onPath, ...binFolders, dirname(process.execPath)].filter(existsSync);
  const ownBins = bins.filter((bin) => !SYSTEM.some((folder) => isWithin(bin, folder)));
  const linked = [...ownBins, "/usr/local/bin"].flatMap((bin) =>
    withTargets(listFolder(bin).map((name) => join(bin, name))),
  );
  const folders = [
    ...SYSTEM,
    ...IN_HOME.map((path) => join(homedir(), path)),
    ...IN_MAC_LIBRARY.map((path) => join(homedir(), "Library", path)),
    ...xcodeFolders(),
    ...IN_VARIABLES.flatMap((name) => env[name] ?? []),
    ...["registry", "git"].flatMap((name) => (env.CARGO_HOME ? join(env.CARGO_HOME, name) : [])),
    ...[...new Set([...bins, ...linked.map(dirname).filter(holdsPrograms)])].flatMap(installationOf),
    ...linked.filter((path) => !bins.includes(dirname(path))),
  ];
  const holdsEverything = (folder: string): boolean =>
    folder === "/" || [homedir(), tmpdir()].some((own) => isWithin(own, folder) && !SYSTEM.includes(folder));
  return withTargets(folders.filter((folder) => isAbsolute(folder))).filter((folder) => !holdsEverything(folder));
}

/** On macOS `git`, `python3` and `cc` start from whichever Xcode is selected, which may have any name and place. */
function xcodeFolders(): string[] {
  const selected = withTargets([process.env.DEVELOPER_DIR ?? "", "/private/var/db/xcode_select_link"]);
  const installed = listFolder("/Applications").filter((name) => /^Xcode.*\.app$/.test(name));
  return [
    ...selected.map((path) => path.replace(/\/Contents\/Developer$/, "")),
    ...installed.map((name) => join("/Applications", name)),
  ];
}

/** The paths that exist, each also by its real name. */
export function withTargets(paths: readonly string[]): string[] {
  return [...new Set(paths.filter(existsSync).flatMap((path) => [path.replace(/(?<=.)\/+$/, ""), realpathSync(path)]))];
}

function holdsPrograms(folder: string): boolean {
  return basename(folder) === "bin" || folder.includes("/node_modules/");
}

function installationOf(bin: string): string[] {
  const modules = /^.*?\/node_modules(?=\/)/.exec(bin)?.[0];
  if (modules !== undefined) return [modules];
  if (basename(bin) !== "bin") return [bin];
  const prefix = dirname(bin);
  const isWhole = INSTALLATION_MARKS.some((mark) => existsSync(join(prefix, mark)));
  return isWhole ? [prefix] : [bin, ...BESIDE_BIN.map((name) => join(prefix, name))];
}
