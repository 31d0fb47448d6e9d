import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { listFolder } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import { SANDBOX_NEEDS } from "../../ecosystems/index.ts";

const words = (text: string): string[] => text.split(/\s+/);

const SYSTEM = words(`/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /snap /run/current-system
  /sys/devices/system/cpu /sys/fs/cgroup /System /Library /private/etc /private/var/select
  /private/var/db/timezone /private/var/db/dyld /private/var/db/xcode_select_link`);
const BESIDE_BIN = ["lib", "lib64", "libexec", "include"];
const INSTALLATION_MARKS = SANDBOX_NEEDS.flatMap(({ installationMarks = [] }) => installationMarks);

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
    ...SANDBOX_NEEDS.flatMap(({ homeFolders }) => homeFolders).map((path) => join(homedir(), path)),
    ...xcodeFolders(),
    ...SANDBOX_NEEDS.flatMap(({ namedFolders }) => namedFolders(env)).filter((folder) => folder !== undefined),
    ...[...new Set([...bins, ...linked.map(dirname).filter(holdsPrograms)])].flatMap(installationOf),
    ...linked.filter((path) => !bins.includes(dirname(path))),
  ];
  const holdsEverything = (folder: string): boolean =>
    folder === "/" || [homedir(), tmpdir()].some((own) => isWithin(own, folder) && !SYSTEM.includes(folder));
  return withTargets(folders.filter((folder) => isAbsolute(folder))).filter((folder) => !holdsEverything(folder));
}

/** On macOS `git`, `cc` and others start from whichever Xcode is selected, which may have any name and place. */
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
  return basename(folder) === "bin" || knownInstallation(folder) !== undefined;
}

function knownInstallation(programFolder: string): string | undefined {
  return SANDBOX_NEEDS.map((needs) => needs.installationOf?.(programFolder)).find(Boolean);
}

function installationOf(bin: string): string[] {
  const known = knownInstallation(bin);
  if (known !== undefined) return [known];
  if (basename(bin) !== "bin") return [bin];
  const prefix = dirname(bin);
  const isWhole = INSTALLATION_MARKS.some((mark) => existsSync(join(prefix, mark)));
  return isWhole ? [prefix] : [bin, ...BESIDE_BIN.map((name) => join(prefix, name))];
}
