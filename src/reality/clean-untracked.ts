import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { remove } from "../core/files.ts";
import { inFolder, isWithin, upwardFrom } from "../core/paths.ts";
import type { ObjectReader } from "../git/reader.ts";
import { keptBuildFolders } from "./build-caches.ts";

/** What a slot held when it was last checked out. */
export interface SlotContents {
  tree: string;
  /** A digest of the Git settings that the files were written with. */
  checkoutKey: string;
  /** The tree's folders, parents first. */
  folders: string[];
  /** Those in which something untracked was left on purpose. */
  withUntracked: string[];
  /** Those with files that were given another time or other line ends. That leaves no mark on a folder. */
  adjusted?: { folders: string[]; atMs: number };
  /** The state of the checkout when the files were given its line ends. */
  lineEnds?: { indexStamp: string; modified: string[] };
  /** For each folder whose files were given the checkout's times, a sum of those times. */
  timeSums?: Record<string, number>;
  /** Changes with what a kept build cache depends on, apart from the source. */
  buildsKey?: string;
  holdsBuilds?: boolean;
  /** The mode that Git gave every folder. */
  folderMode?: number;
  /** By the file system's clock. */
  cleanAtMs: number;
  /** The index is from a later second than the files. Until then Git must read each of them to see that it is intact. */
  isSettled: boolean;
}

/**
 * Removes all that runs have added to a slot, apart from `keep` and build caches, and returns the folders that still
 * hold something untracked. Only folders that changed are read, which `git clean` cannot know. It also removes what
 * `git clean` passes over: sockets, pipes, nested repositories, and tracked paths whose mode has changed.
 */
export async function cleanUntracked(
  root: string,
  contents: SlotContents,
  keep: readonly string[],
  keepsBuilds: boolean,
  reader: ObjectReader,
): Promise<{ withUntracked: string[]; holdsBuilds: boolean }> {
  const withUntracked = new Set<string>();
  const [hadUntracked, adjusted] = [new Set(contents.withUntracked), new Set(contents.adjusted?.folders)];
  const recentSinceMs = recentSince(contents);
  const [kept, aboveKept] = [new Set(keep), new Set(keep.flatMap(upwardFrom))];
  let holdsBuilds = false;
  const removeUntracked = (path: string, trackedFolder: string): void => {
    if (kept.has(path)) return void withUntracked.add(trackedFolder);
    const isFolder = lstatSync(join(root, path)).isDirectory();
    const builds = isFolder && keepsBuilds ? keptBuildFolders(root, path) : [];
    if (builds.includes(path)) {
      withUntracked.add(trackedFolder);
      holdsBuilds = true;
    } else if (isFolder && (aboveKept.has(path) || builds.some((build) => isWithin(build, path)))) {
      withUntracked.add(trackedFolder);
      for (const name of readdirSync(join(root, path))) removeUntracked(`${path}/${name}`, trackedFolder);
    } else {
      remove(join(root, path));
    }
  };
  for (const folder of contents.folders) {
    // A parent comes first, so a link that a run put in its place is gone before anything is read through it.
    const stats = lstatSync(`${root}/${folder}`, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) continue;
    const hasChanged = stats.ctimeMs >= contents.cleanAtMs;
    // It was moved here or had its mode changed, so the times of what it holds prove nothing.
    const tampered = stats.mode !== contents.folderMode || (hasChanged && stats.ctimeMs !== stats.mtimeMs);
    if (tampered && folder !== "") {
      remove(join(root, folder));
      continue;
    }
    // Git compares whole seconds, so it misses a `chmod` of a file that it wrote in that same second.
    const isRecent = stats.ctimeMs >= recentSinceMs || adjusted.has(folder);
    if (!hasChanged && !isRecent && !hadUntracked.has(folder)) continue;
    const tracked = await reader.entries(`${contents.tree}:${folder}`);
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = inFolder(folder, entry.name);
      if (tracked.get(entry.name) !== entry.isDirectory()) removeUntracked(path, folder);
      else if (isRecent && entry.isFile() && lstatSync(join(root, path)).ctimeMs > contents.cleanAtMs)
        remove(join(root, path));
    }
  }
  return { withUntracked: [...withUntracked], holdsBuilds };
}

/** A file whose folder last changed before this was written in an earlier second than any run since. */
export function recentSince({ cleanAtMs }: SlotContents): number {
  return (Math.floor(cleanAtMs / 1000) - 1) * 1000;
}
