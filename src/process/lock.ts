import Database from "better-sqlite3";

export interface Lock {
  close(): unknown;
}

/** SQLite's lock is the kernel's, so it ends with the process however that dies. It throws if the file is held. */
export function lockFile(path: string): Lock {
  const lock = new Database(path, { timeout: 0 });
  try {
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    throw error;
  }
}

export function tryLockFile(path: string): Lock | undefined {
  try {
    return lockFile(path);
  } catch {
    return undefined;
  }
}
