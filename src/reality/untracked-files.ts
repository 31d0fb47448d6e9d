import { realpathSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import { isWithin, nameOf } from "../core/paths.ts";
import { PACKAGES } from "../ecosystems/index.ts";
import { allNames, anyName, installsAmong } from "../ecosystems/names.ts";
import { OTHER_DEPENDENCY } from "../ecosystems/others.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import type { Repository } from "../git/repository.ts";
import { HOLDS_VARIABLES } from "../process/secrets.ts";
import { carriedFiles } from "./carried-files.ts";

/** What becomes of the paths that a snapshot leaves out. */
export interface UntrackedFiles {
  dependencies: Dependency[];
  carried: string[];
  leftBehind: string[];
}

/** No one needs to be told that these were left behind. */
const CLUTTER = new RegExp(
  `(?:^|/)${anyName([...allNames("caches"), ...allNames("cacheFiles"), ".idea", ".vscode", "*.log"])}$`,
);
const OUTERMOST_LOCAL_FOLDER = new RegExp(`^(?:.*?/)??${anyName(allNames("localFolders"))}(?=/.)`);

export async function classifyUntracked(
  repository: Repository,
  leftOut: readonly string[],
  tracked: (path: string) => Promise<boolean>,
  carry: readonly string[] = [],
): Promise<UntrackedFiles> {
  const { root } = repository;
  const paths = await wholeFolders(leftOut, tracked);
  const inside = dependencyPaths(root, paths).flatMap((path) => {
    const source = ifPresent(() => realpathSync(join(root, path)));
    if (source === undefined) return [];
    // A folder linked in from another checkout names that checkout's path.
    const origin = source.endsWith(`/${path}`) ? source.slice(0, -path.length - 1) : root;
    return [{ path, source, origin }];
  });
  const rest = paths.filter((path) => !inside.some((dependency) => isWithin(path, dependency.path)));
  const carried = await carriedFiles(root, rest, inside, carry);
  const elsewhere = await Promise.all(PACKAGES.map(({ findElsewhere }) => findElsewhere?.(repository, inside) ?? []));
  return {
    dependencies: [...inside, ...elsewhere.flat()],
    carried: [...carried],
    leftBehind: rest.filter((path) => !carried.has(path) && !CLUTTER.test(path)),
  };
}

/** What a sandbox may be given: nothing that usually holds secrets. */
export function withoutEnvFiles(carried: readonly string[]): string[] {
  return carried.filter((path) => !HOLDS_VARIABLES.test(nameOf(path)));
}

/** The installed folders among some paths that Git does not track. */
export function dependencyPaths(root: string, paths: readonly string[]): string[] {
  const installs = installsAmong(paths);
  const others = paths.filter((path) => !installs.some((folder) => isWithin(path, folder)));
  const isInstalled = (path: string): boolean =>
    OTHER_DEPENDENCY.test(path) || PACKAGES.some(({ isDependency }) => isDependency(path, root));
  return [...installs, ...others.filter(isInstalled)];
}

/** Lists an unignored folder of packages once, unless Git tracks a part of it. */
async function wholeFolders(
  leftOut: readonly string[],
  tracked: (path: string) => Promise<boolean>,
): Promise<string[]> {
  const paths = new Set<string>();
  for (const path of leftOut) {
    const folder = OUTERMOST_LOCAL_FOLDER.exec(path)?.[0];
    paths.add(folder !== undefined && !(await tracked(folder)) ? folder : path.replace(/\/$/, ""));
  }
  return [...paths];
}
