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
import { isUsuallyCarried, namedFiles } from "./carried-files.ts";
import { IgnoredFiles } from "./ignored/ignored-files.ts";
import { isClutter } from "./ignored/rules.ts";

/** What becomes of the paths that a snapshot leaves out. */
export interface UntrackedFiles {
  dependencies: Dependency[];
  /** Settings such as `.env`, and the files that the user has named. They are copied whatever their size. */
  carried: string[];
  ignored: IgnoredFiles;
  /** What no reality of this trial gets, apart from caches. */
  leftBehind: string[];
}

const OUTERMOST_LOCAL_FOLDER = new RegExp(`^(?:.*?/)??${anyName(allNames("localFolders"))}(?=/.)`);

/** Which ignored files a reality gets, beside dependencies and carried files. `code` includes build output. */
export type IgnoredScope = "all" | "code" | "none";

/** A lesson may be about what a build or an earlier step leaves behind, so its contest must start without that. */
export function ignoredScopeFor(isContest: boolean, isConfined: boolean): IgnoredScope {
  return isContest ? "none" : isConfined ? "code" : "all";
}

/** `carry` is the setting of that name. */
export async function classifyUntracked(
  repository: Repository,
  leftOut: readonly string[],
  tracked: (path: string) => Promise<boolean>,
  carry: readonly string[] = [],
  scope: IgnoredScope = "all",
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
  // Such a file may be a link, or may be rewritten for one run, so it is always copied anew.
  const usual = new Set(rest.filter((path) => isUsuallyCarried(root, path)));
  const ignored = new IgnoredFiles(
    root,
    rest.filter((path) => scope !== "none" && !usual.has(path)),
    scope === "code",
  );
  const named = await namedFiles(
    root,
    rest,
    carry,
    inside.map(({ path }) => path),
    ignored.largeFolders,
  );
  const carried = new Set([...usual, ...named, ...ignored.filesNamed(HOLDS_VARIABLES)]);
  const given = new Set([...carried, ...ignored.paths, ...ignored.buildCaches]);
  const elsewhere = await Promise.all(PACKAGES.map(({ findElsewhere }) => findElsewhere?.(repository, inside) ?? []));
  return {
    dependencies: [...inside, ...elsewhere.flat()],
    carried: [...carried],
    ignored,
    leftBehind: rest.filter((path) => !given.has(path) && !isClutter(path)),
  };
}

/** What a sandbox may be given: nothing that usually holds secrets, unless it is `allowed` by its exact path. */
export function withoutEnvFiles(carried: readonly string[], allowed: readonly string[] = []): string[] {
  return carried.filter(
    (path) => !HOLDS_VARIABLES.test(nameOf(path)) || allowed.includes(path) || allowed.includes(`/${path}`),
  );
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
