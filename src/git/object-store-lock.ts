import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type Database from "better-sqlite3";
import { systemCodeOf } from "../core/errors.ts";
import { type Lock, tryLockFile } from "../process/lock.ts";
import { openDatabase } from "../process/sqlite.ts";

const USER_PATIENCE_MS = 600_000;
const POLL_MS = 50;

function lockPath(home: string): string {
  mkdirSync(join(home, "locks"), { recursive: true });
  return join(home, "locks", "objects");
}

/** Keeps `dojo gc` from dropping objects. Any number may hold it. Where the object store is read-only, there may be none. */
export function shareObjectStore(home: string): Lock | undefined {
  let lock: Database.Database | undefined;
  try {
    lock = openDatabase(lockPath(home), { timeout: USER_PATIENCE_MS });
    return lock.exec("BEGIN; SELECT 1 FROM sqlite_schema");
  } catch (error) {
    lock?.close();
    if (systemCodeOf(error) === "SQLITE_BUSY") throw error;
    return undefined;
  }
}

/** Undefined if the object store stays in use. */
export async function lockObjectStore(home: string, patienceMs: number): Promise<Lock | undefined> {
  for (const deadline = Date.now() + patienceMs; ; await sleep(POLL_MS)) {
    const lock = tryLockFile(lockPath(home));
    if (lock || Date.now() >= deadline) return lock;
  }
}
