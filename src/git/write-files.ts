import { lstatSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, removeAbandonedDrafts } from "../core/files.ts";
import { folderOf, upwardFrom } from "../core/paths.ts";
import { moveIntoPlace, withDrafts } from "../core/temp-files.ts";
import type { ObjectStore } from "./object-store.ts";
import { copyPermissions } from "./permissions.ts";
import { git, joinNul } from "./run.ts";
import type { Change } from "./trees.ts";

/**
 * Gives the checkout's files the new side of each change, and leaves the index alone. Git first writes every file
 * elsewhere, with the user's filters, and each then moves into place whole.
 */
export function writeFiles(
  objectStore: ObjectStore,
  trees: { from: string; to: string },
  changes: readonly Change[],
): Promise<void> {
  const { root } = objectStore.repository;
  const written = changes.filter((change) => change.new).map(({ path }) => path);
  removeAbandonedDrafts(root);
  return withDrafts(root, join(objectStore.home, "tmp"), (staging) =>
    objectStore.withIndex(async (options) => {
      await git(["read-tree", trees.to], options);
      await git(["checkout-index", "-z", "--stdin", `--prefix=${staging}/`], { ...options, input: joinNul(written) });
      await copyPermissions(objectStore, trees, changes, staging);
      // A folder that is made again would lose its permissions.
      const needed = new Set(written.flatMap((path) => upwardFrom(folderOf(path))));
      for (const { path } of changes.filter((change) => !change.new)) removeWithEmptyFolders(root, path, needed);
      for (const path of written) {
        if (isHollow(join(root, path))) rmSync(join(root, path), { recursive: true });
        moveIntoPlace(join(staging, path), join(root, path));
      }
    }),
  );
}

/** A folder with no file at any depth, as an interrupted write can leave. */
export function isHollow(path: string): boolean {
  const isFolder = ifPresent(() => lstatSync(path))?.isDirectory() ?? false;
  return isFolder && readdirSync(path).every((name) => isHollow(join(path, name)));
}

function removeWithEmptyFolders(root: string, path: string, needed: ReadonlySet<string>): void {
  rmSync(join(root, path), { force: true });
  try {
    for (const folder of upwardFrom(folderOf(path)).slice(0, -1))
      if (!needed.has(folder)) rmdirSync(join(root, folder));
  } catch {
    // The first folder that still holds something ends the climb.
  }
}
