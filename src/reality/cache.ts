import { accessSync, constants, mkdirSync } from "node:fs";
import { isFull } from "../core/disk.ts";
import { ifPresent, realPathOf } from "../core/files.ts";
import { ownFolder } from "../core/home.ts";
import { isWithin } from "../core/paths.ts";
import type { Repository } from "../git/repository.ts";
import { poolOf } from "./pool.ts";

/** Holds one pool of realities for each repository. */
export function cacheFolder(): string {
  return ownFolder("XDG_CACHE_HOME", ".cache");
}

/** Makes the cache folder and returns its real path, or undefined where realities cannot live in it. */
export function usableCache(checkouts: readonly string[], repository?: Repository): string | undefined {
  try {
    const folder = realPathOf(cacheFolder());
    // Inside a checkout the user's own runner would find every test twice. A colon would split PATH.
    if (folder.includes(":") || checkouts.some((checkout) => isWithin(folder, checkout))) return undefined;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    // One run under sudo leaves a pool that only root can write.
    if (repository) ifPresent(() => accessSync(poolOf(folder, repository), constants.W_OK));
    return isFull(folder) ? undefined : folder;
  } catch {
    return undefined;
  }
}
