import { folderOf, inFolder, nameOf, upwardFrom } from "../../core/paths.ts";
import { PACKAGES } from "../../ecosystems/index.ts";
import type { Dependency, PackageManager, Packages } from "../../ecosystems/packages.ts";
import type { TreeFiles } from "../../git/reader.ts";

/** A lockfile, with what can install from it. */
export interface Lockfile {
  path: string;
  packages: Packages;
  manager: PackageManager;
}

export interface LockfileSearch {
  /** Where the command runs. */
  folder: string;
  installed: readonly Dependency[];
  /** The paths that differ between the two arms. */
  changed: readonly string[];
}

/** Those of the projects that the command runs in or that have an install, and the extra ones that the patch changes. */
export async function findLockfiles(
  { folder, changed, installed }: LockfileSearch,
  arm: TreeFiles,
): Promise<Lockfile[]> {
  const patched = changed.filter(isPackagePatch).map((path) => folderOf(folderOf(path)));
  const projects = new Set([...upwardFrom(folder), ...patched, ...installed.map(({ path }) => folderOf(path))]);
  const present = async (lockfiles: Lockfile[]): Promise<Lockfile[]> => {
    const ids = await Promise.all(lockfiles.map(({ path }) => arm.id(path)));
    return lockfiles.filter((_, n) => ids[n] !== undefined);
  };
  const inProjects = await Promise.all(
    [...projects].flatMap((project) =>
      // A project has one manager for each ecosystem, even where an old lockfile was left beside the live one.
      PACKAGES.map(async (packages) => {
        const found = await present(possibleIn(project, packages));
        return found.find(({ path }) => changed.includes(path)) ?? found[0] ?? [];
      }),
    ),
  );
  return [...inProjects.flat(), ...(await present(changed.flatMap(asExtraLockfile)))];
}

export function isPackagePatch(path: string): boolean {
  const folder = nameOf(folderOf(path));
  return path.endsWith(".patch") && PACKAGES.some(({ patchesFolder }) => patchesFolder === folder);
}

function possibleIn(project: string, packages: Packages): Lockfile[] {
  return packages.managers.flatMap((manager) =>
    manager.lockfiles.map((name) => ({ path: inFolder(project, name), packages, manager })),
  );
}

function asExtraLockfile(path: string): Lockfile[] {
  return PACKAGES.flatMap((packages) =>
    packages.managers
      .filter(({ extraLockfiles }) => extraLockfiles?.test(nameOf(path)))
      .map((manager) => ({ path, packages, manager })),
  );
}
