import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, remove } from "../core/files.ts";
import { inFolder, isWithin, upwardFrom } from "../core/paths.ts";
import type { ObjectReader } from "../git/reader.ts";

/**
 * Cargo checks these against the sources itself, and Git gives every file that it rewrites a new time. The programs
 * beside them go, so none from another tree can be run.
 */
const BUILD_CACHE = /(?:^|\/)target\/debug\/(?:deps|build|incremental|\.fingerprint)$/;
const ABOVE_BUILD_CACHE = /(?:^|\/)target(?:\/debug)?$/;

/** What a slot held when it was last checked out. */
export interface SlotContents {
  tree: string;
  /** A digest of the Git settings that the files were written with. */
  checkoutKey: string;
  /** The tree's folders, parents first. */
  folders: string[];
  /** Those in which something untracked was left on purpose. */
  hosts: string[];
  /** By the file system's clock. */
  cleanAtMs: number;
  /** The index is from a later second than the files. Until then Git must read each of them to see that it is intact. */
  isSettled: boolean;
}

/**
 * Removes all that runs have added to a slot, and returns the folders that still host something untracked. Only
 * folders that changed are read, which `git clean` cannot know. It also removes what `git clean` passes over: sockets,
 * pipes and nested repositories.
 */
export async function cleanUntracked(
  root: string,
  holding: SlotContents,
  spared: readonly string[],
  reader: ObjectReader,
): Promise<string[]> {
  const hosts = new Set<string>();
  const removeUntracked = (path: string, host: string): void => {
    const isFolder = lstatSync(join(root, path)).isDirectory();
    if (spared.includes(path) || (isFolder && BUILD_CACHE.test(path))) {
      hosts.add(host);
    } else if (isFolder && (ABOVE_BUILD_CACHE.test(path) || spared.some((kept) => isWithin(kept, path)))) {
      hosts.add(host);
      for (const name of readdirSync(join(root, path))) removeUntracked(`${path}/${name}`, host);
    } else {
      remove(join(root, path));
    }
  };
  for (const folder of holding.folders) {
    // A parent comes first, so a link that a run put in its place is gone before anything is read through it.
    const stats = lstatSync(`${root}/${folder}`, { throwIfNoEntry: false });
    if (!stats?.isDirectory() || (stats.ctimeMs < holding.cleanAtMs && !holding.hosts.includes(folder))) continue;
    // It was moved here or had its mode changed, so the times of what it holds prove nothing.
    const tampered =
      (stats.mode & 0o700) !== 0o700 || (stats.ctimeMs >= holding.cleanAtMs && stats.ctimeMs !== stats.mtimeMs);
    if (tampered && folder !== "") {
      remove(join(root, folder));
      continue;
    }
    const tracked = await reader.entries(`${holding.tree}:${folder}`);
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      if (tracked.get(entry.name) !== entry.isDirectory()) removeUntracked(inFolder(folder, entry.name), folder);
    }
  }
  return [...hosts];
}

/** Drops what was compiled since a moment, for a run whose source must leave no trace. */
export function forgetBuildsSince(root: string, folder: string, sinceMs: number): void {
  for (const cache of upwardFrom(folder).flatMap((above) =>
    ["deps", "incremental"].map((name) => join(root, above, "target/debug", name)),
  )) {
    if (ifPresent(() => realpathSync(cache)) !== cache) continue;
    for (const path of readdirSync(cache).map((name) => join(cache, name)))
      if (lstatSync(path).ctimeMs >= sinceMs) remove(path);
  }
}
