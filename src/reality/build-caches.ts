import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, remove } from "../core/files.ts";
import { folderOf, inFolder, isWithin, nameOf, upwardFrom } from "../core/paths.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";

const BUILD_CACHES = ECOSYSTEMS.flatMap(({ buildCache }) => buildCache ?? []);

/** The outputs that a build tool keeps up to date in a folder, if it is a build folder. Paths are absolute. */
export function buildOutputsIn(folder: string): string[] {
  const name = nameOf(folder);
  return BUILD_CACHES.flatMap((cache) => (cache.folder === name ? cache.outputsIn(folder) : []));
}

/** The folders that outlast a reset, in any build folder at or above a reality's `folder`. Paths are from the root. */
export function keptBuildFolders(root: string, folder: string): string[] {
  return BUILD_CACHES.flatMap((cache) =>
    upwardFrom(folder)
      .filter((path) => nameOf(path) === cache.folder)
      .flatMap((path) => cache.outputsIn(`${root}/${path}`))
      .flatMap((output) => cache.kept.map((name) => inFolder(output.slice(root.length + 1), name))),
  );
}

/** Drops what was compiled since a moment in any of some projects' folders, for a run whose source must leave no trace. */
export function forgetBuildsSince(root: string, projects: readonly string[], sinceMs: number): void {
  const compiled = BUILD_CACHES.flatMap((cache) =>
    projects
      .flatMap((project) => cache.outputsIn(join(root, project, cache.folder)))
      .flatMap((output) => cache.revealsSource.map((name) => join(output, name))),
  );
  for (const parent of compiled) {
    if (ifPresent(() => realpathSync(parent)) !== parent) continue;
    for (const path of readdirSync(parent).map((name) => join(parent, name)))
      if (lstatSync(path).ctimeMs >= sinceMs) remove(path);
  }
}

/** Whether an ignored path is a build tool's own folder, or is where that would be. */
export function isBuildCache(root: string, path: string): boolean {
  return ECOSYSTEMS.some(
    ({ buildCache, toolchain }) =>
      buildCache?.folder === nameOf(path) &&
      (existsSync(join(root, folderOf(path), toolchain.marker)) || buildCache.outputsIn(join(root, path)).length > 0),
  );
}

export function hasBuildCache(root: string, project: string): boolean {
  return BUILD_CACHES.some((cache) => cache.outputsIn(join(root, project, cache.folder)).length > 0);
}

/** When the build tool last wrote in each part of a build folder. */
export function lastBuiltAt(root: string, folder: string): number[] {
  return keptBuildFolders(root, folder).flatMap((path) => ifPresent(() => lstatSync(join(root, path)))?.mtimeMs ?? []);
}

/** Removes all from a build folder but what outlasts a reset, and says whether anything is left. */
export function trimBuildFolder(root: string, folder: string): boolean {
  const kept = keptBuildFolders(root, folder);
  const trim = (path: string): void => {
    if (kept.includes(path)) return;
    if (!kept.some((each) => isWithin(each, path))) remove(join(root, path));
    else for (const name of readdirSync(join(root, path))) trim(`${path}/${name}`);
  };
  trim(folder);
  return kept.length > 0;
}
