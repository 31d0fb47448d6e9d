import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPresent } from "../../core/files.ts";
import { objectAt, parseObject } from "../../core/json.ts";
import { inFolder, isWithin, nameOf } from "../../core/paths.ts";
import { relocateScript } from "../../core/relocate.ts";
import type { TreeFiles } from "../../git/reader.ts";
import { mainCheckoutOf, type Repository } from "../../git/repository.ts";
import type { Dependency, Packages, Relocator } from "../packages.ts";
import { listInstalled } from "./install-records.ts";
import { MANAGERS, UNMANAGED_LOCKFILES } from "./managers.ts";
import { manifestInstall } from "./manifest-install.ts";
import { isPackageMap, movePackageMap } from "./plug-and-play.ts";

const MANIFEST = "package.json";
const DEPENDENCY =
  /(?:^|\/)(?:node_modules(?:\/.+)?|\.pnp\.(?:cjs|loader\.mjs|data\.json)|\.yarn(?:\/(?:cache|unplugged|install-state\.gz))?)$/;
/** Launchers and pnpm's records. */
const NAMES_PATHS = /\/\.bin\/[^/]+$|\/(?:\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/;
const NODE_PROGRAM = /^(?:npm|pnpm|yarn|node|tsx|tsc|ava|eslint)$/;

export const packages: Packages = {
  manifest: MANIFEST,
  managers: MANAGERS,
  manifestInstall,
  installCall: /^(?:(?:npm|pnpm|yarn|bun) (?:ci|i|install|clean-install)\b|yarn(?: --(?:frozen-lockfile|immutable))?$)/,
  isDependency: (path) => DEPENDENCY.test(path),
  owns: ({ path }) => /(?:^|\/)(?:node_modules|\.pnp\.[\w.]+|\.yarn)(?:\/|$)/.test(path),
  findElsewhere: inheritedModules,
  listInstalled,
  relocatorFor,
  liveCaches: [".cache", ".vite"],
  fillsSubfolders: true,
  patchesFolder: "patches",
  // A fresh clone or worktree has no `node_modules` at all.
  firstInstall: {
    usesPackages: ({ program, name }) => NODE_PROGRAM.test(name) || program.includes("node_modules/"),
    declaresPackages,
  },
  needsUnmadeInstall: async (path) => UNMANAGED_LOCKFILES.includes(nameOf(path)),
};

/** A worktree nested in its main checkout finds that checkout's packages by Node's upward search. */
async function inheritedModules(repository: Repository, inside: readonly Dependency[]): Promise<Dependency[]> {
  const main = mainCheckoutOf(repository);
  if (main === undefined || !isWithin(dirname(repository.root), main)) return [];
  const path = "node_modules";
  const source = ifPresent(() => realpathSync(join(main, path)));
  return source === undefined || inside.some((each) => each.path === path) ? [] : [{ path, source, origin: main }];
}

function relocatorFor(key: string, dependency: Dependency): Relocator | undefined {
  if (key === "" && isPackageMap(dependency)) return (text, _, reality) => movePackageMap(text, dependency, reality);
  return NAMES_PATHS.test(key) ? relocateScript : undefined;
}

async function declaresPackages(project: string, files: TreeFiles): Promise<boolean> {
  const manifest = parseObject(await files.text(inFolder(project, MANIFEST)));
  const declares = ["dependencies", "devDependencies"].some((key) => Object.keys(objectAt(manifest, key)).length > 0);
  return (
    declares ||
    manifest?.workspaces !== undefined ||
    (await files.id(inFolder(project, "pnpm-workspace.yaml"))) !== undefined
  );
}
