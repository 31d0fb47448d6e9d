import { statfsSync } from "node:fs";
import { DojoError, messageOf } from "./errors.ts";

/** How programs word a full disk or an exhausted quota. */
export const NO_SPACE = /\bENOSPC\b|\bEDQUOT\b|no space left|disk quota exceeded|disk is full|out of diskspace/i;

/** A disk refuses writes a little before its last block is taken. */
const FULL_BELOW_BYTES = 128 * 1024;

/** What this user may still write on a folder's disk. Infinite where the file system does not tell. */
export function freeBytes(folder: string): number {
  try {
    const { blocks, bsize, bavail, bfree, files, ffree } = statfsSync(folder);
    if (files > 0 && ffree === 0) return 0;
    return blocks > 0 ? bsize * (process.getuid?.() === 0 ? bfree : bavail) : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

export function isFull(folder: string): boolean {
  return freeBytes(folder) < FULL_BELOW_BYTES;
}

/** Whether a failure of Node's, SQLite's or Git's means that. Git gives no cause for a file that it could only begin. */
export function ranOutOfSpace(error: unknown): boolean {
  if (error instanceof DojoError && error.code !== "git_failed") return false;
  return NO_SPACE.test(messageOf(error)) || /unable to write file [^:]*$/.test(messageOf(error));
}

export function diskFull(path: string, hint = "Free some space there, then run the same command again."): DojoError {
  return new DojoError("disk_full", `The disk that holds ${path} is full.`, hint);
}
