import type Database from "better-sqlite3";
import { DojoError, systemCodeOf } from "../core/errors.ts";
import { openDatabase } from "./sqlite.ts";

export interface Lock {
  close(): unknown;
}

/** SQLite's lock is the kernel's, so it ends with the process however that dies. It throws if the file is held. */
export function lockFile(path: string, patienceMs = 0): Lock {
  const lock = openDatabase(path, { timeout: patienceMs });
  try {
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    throw error;
  }
}

export function tryLockFile(path: string, patienceMs = 0): Lock | undefined {
  try {
    return lockFile(path, patienceMs);
  } catch (error) {
    if (error instanceof DojoError) throw error;
    return undefined;
  }
}

/** Looks without taking it, so that two who look do not see each other. */
export function isLocked(path: string): boolean {
  let lock: Database.Database | undefined;
  try {
    lock = openDatabase(path, { timeout: 0, readonly: true });
    lock.pragma("schema_version");
    return false;
  } catch (error) {
    return systemCodeOf(error) === "SQLITE_BUSY";
  } finally {
    lock?.close();
  }
}
