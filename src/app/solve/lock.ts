import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { DojoError } from "../../core/errors.ts";
import { remove } from "../../core/files.ts";
import { tryLockFile } from "../../process/lock.ts";

const pathOf = (home: string, id: string): string => join(home, "locks", `solve-${id}`);

/** One process at a time works on a solve. */
export async function withSolveLock<T>(home: string, id: string, work: () => Promise<T>): Promise<T> {
  const path = pathOf(home, id);
  mkdirSync(dirname(path), { recursive: true });
  const lock = tryLockFile(path);
  if (lock === undefined)
    throw new DojoError("usage", `Solve ${id} is still running.`, `Follow it with \`dojo show ${id}\`.`);
  try {
    return await work();
  } finally {
    remove(path);
    lock.close();
  }
}

export function isRunning(home: string, id: string): boolean {
  const path = pathOf(home, id);
  return existsSync(path) && tryLockFile(path)?.close() === undefined;
}
