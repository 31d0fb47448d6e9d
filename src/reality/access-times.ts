import { lstatSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { remove } from "../core/files.ts";

// A file whose access time was set back shows whether anything has read it since, in any language. That holds through a
// bind mount, but not for the lower files of an overlay. Never mark a file of the user's.

const LONG_AGO = new Date(86_400_000);

/** Whether the disk of a folder records reads. One that is mounted with `noatime` does not. */
export function recordsReads(folder: string): boolean {
  const file = join(folder, "access-test");
  writeFileSync(file, "x");
  markUnread(file);
  readFileSync(file);
  const isRecorded = wasRead(file);
  remove(file);
  return isRecorded;
}

/** Returns the time of the file's last change, which it keeps unless another is given. */
export function markUnread(file: string, modified = lstatSync(file).mtime): number {
  utimesSync(file, LONG_AGO, modified);
  return lstatSync(file).mtimeMs;
}

/** True also for a file that has been made anew. */
export function wasRead(file: string): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats !== undefined && stats.atimeMs > LONG_AGO.getTime();
}
