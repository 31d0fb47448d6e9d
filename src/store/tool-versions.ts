import { systemCodeOf } from "../core/errors.ts";
import type { Store } from "./open.ts";

/** A version manager can change what a program runs without changing its file. */
const LIFETIME_MS = 3_600_000;

export function recallVersion(store: Store, key: string): string | undefined {
  return store
    .prepare<[string, number], string>("SELECT version FROM tool_versions WHERE key = ? AND asked_at >= ?")
    .pluck()
    .get(key, Date.now() - LIFETIME_MS);
}

export function rememberVersion(store: Store, key: string, version: string): void {
  try {
    store.prepare("INSERT OR REPLACE INTO tool_versions VALUES (?, ?, ?)").run(key, version, Date.now());
  } catch (error) {
    // It is only a cache, and a reader must not fail because someone else is writing.
    if (!systemCodeOf(error)?.startsWith("SQLITE_BUSY")) throw error;
  }
}
