import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DojoError } from "../core/errors.ts";
import { tryLockFile } from "../process/lock.ts";

const PATIENCE_MS = 120_000;
const POLL_MS = 50;

/** What a sync has fetched is unreachable for a moment, and a purge deletes unreachable records. So they take turns. */
export async function withSyncLock<T>(home: string, work: () => Promise<T>): Promise<T> {
  mkdirSync(join(home, "locks"), { recursive: true });
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const lock = tryLockFile(join(home, "locks", "sync"));
    if (lock) return work().finally(() => lock.close());
  }
  throw new DojoError("sync_failed", "Another sync or purge is running in this clone.", "Try again once it has ended.");
}
