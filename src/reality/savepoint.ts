import { remove } from "../core/files.ts";
import { type Scan, scan } from "./scan.ts";

/** A slot as `setup` left it, so that a slow build need not be repeated for every run. */
export type Savepoint = Map<string, Scan>;

const BUILD_CACHE = /\/target\/debug$/;

export function takeSavepoint(tops: readonly string[]): Savepoint {
  return new Map(tops.map((top) => [top, scan(top, (key) => BUILD_CACHE.test(key))]));
}

/** Removes what runs have added. Returns false if they changed or removed anything, which only a refill can undo. */
export function rollBack(saved: Savepoint): boolean {
  const present = takeSavepoint([...saved.keys()]);
  for (const [top, before] of saved) {
    for (const [key, stamp] of before) if (present.get(top)?.get(key) !== stamp) return false;
  }
  for (const [top, now] of present) {
    for (const key of now.keys()) if (!saved.get(top)?.has(key)) remove(top + key);
  }
  return true;
}
