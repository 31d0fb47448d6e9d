import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type Database from "better-sqlite3";
import { systemCodeOf } from "../core/errors.ts";
import { openDatabase } from "../process/sqlite.ts";
import { explainStoreFault } from "./errors.ts";
import { migrate } from "./migrations.ts";

export type Store = Database.Database;

const BUSY_TIMEOUT_MS = 30_000;
const WAL_FLAGS_AT = 18;

export function storePath(home: string): string {
  return join(home, "store.db");
}

export function openStore(path: string, patienceMs = BUSY_TIMEOUT_MS): Store {
  let db: Store | undefined;
  try {
    db = openDatabase(path, { timeout: patienceMs });
    useWal(db, patienceMs);
    db.pragma("synchronous = NORMAL");
    migrate(db);
    return db;
  } catch (error) {
    db?.close();
    throw explainStoreFault(error, path);
  }
}

/** For commands that only read: a repository with no store yet has an empty one, and none is made. */
export function openExistingStore(home: string): Store {
  const path = storePath(home);
  if (!existsSync(path)) return openStore(":memory:");
  try {
    accessSync(home, constants.W_OK);
  } catch {
    try {
      return copyInMemory(bytesOf(path));
    } catch (error) {
      throw explainStoreFault(error, path);
    }
  }
  return openStore(path);
}

/**
 * SQLite syncs the log to disk only at a checkpoint, and makes none on closing while another process has the store open.
 */
export function closeDurably(store: Store): void {
  try {
    store.pragma("wal_checkpoint(PASSIVE)");
  } catch {
    // On a full disk the commits stay in the log, as they do when SQLite's own checkpoint fails.
  }
  store.close();
}

/** The latest commits are in the log. In a folder that it cannot write, SQLite can read a log but not start one. */
function bytesOf(path: string): Buffer {
  if (!["-wal", "-shm"].every((suffix) => existsSync(path + suffix))) return readFileSync(path);
  const store = openDatabase(path, { readonly: true });
  try {
    return store.serialize();
  } finally {
    store.close();
  }
}

/** Takes a store's bytes, and marks them as having no WAL. */
export function copyInMemory(bytes: Buffer): Store {
  const copy = openDatabase(bytes.fill(1, WAL_FLAGS_AT, WAL_FLAGS_AT + 2));
  migrate(copy);
  return copy;
}

/** SQLite does not wait for the lock that this switch needs, so first trials that start together retry it. */
function useWal(db: Store, patienceMs: number): void {
  for (const deadline = Date.now() + patienceMs; ; ) {
    try {
      db.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!systemCodeOf(error)?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + 20 * Math.random());
    }
  }
}
