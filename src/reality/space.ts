import { tmpdir } from "node:os";
import { diskFull, freeBytes, isFull, NO_SPACE } from "../core/disk.ts";
import type { DojoError } from "../core/errors.ts";
import type { BoundedRun } from "../process/bounded.ts";
import type { Slot } from "./slot.ts";

/** A command may remove what it wrote before it ends. With more room than this, its complaint is taken for its own. */
const TIGHT_BYTES = 2 ** 30;

/** A run that had no room to write says nothing about the code, and even one that passed may have lost its results. */
export function requireRoom({ dir, home }: Slot, { exitCode, output }: BoundedRun): void {
  const isTight = (folder: string): boolean => freeBytes(folder) < TIGHT_BYTES;
  const complains = exitCode !== 0 && NO_SPACE.test(output);
  for (const folder of new Set([dir, home]))
    if (isFull(folder) || (complains && isTight(folder))) throw cacheFull(folder);
  if (complains && isTight(tmpdir()))
    throw diskFull(tmpdir(), "That run was not counted. Free some space there, or point TMPDIR at a larger disk.");
}

export function cacheFull(path: string): DojoError {
  const hint = "Free some space there, as `dojo gc --all` does, or point XDG_CACHE_HOME at a larger disk.";
  return diskFull(path, hint);
}
