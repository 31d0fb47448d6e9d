import { accessSync, constants, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { ifPresent } from "../core/files.ts";
import { isWithin } from "../core/paths.ts";

/** Holds one pool of realities for each repository. */
export function cacheFolder(): string {
  const chosen = process.env.XDG_CACHE_HOME;
  return join(chosen && isAbsolute(chosen) ? chosen : join(homedir(), ".cache"), "dojo");
}

/** Makes the cache folder and returns its real path, or undefined where realities cannot live in it. */
export function usableCache(checkouts: readonly string[]): string | undefined {
  try {
    const folder = realPathOf(cacheFolder());
    // Inside a checkout the user's own runner would find every test twice. A colon would split PATH.
    if (folder.includes(":") || checkouts.some((checkout) => isWithin(folder, checkout))) return undefined;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    return folder;
  } catch {
    return undefined;
  }
}

/** Resolves the links in a path whose end may not exist yet. */
function realPathOf(path: string): string {
  const parent = join(path, "..");
  return ifPresent(() => realpathSync(path)) ?? join(realPathOf(parent), path.slice(parent.length));
}
