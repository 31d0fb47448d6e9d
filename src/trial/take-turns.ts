import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { interrupted, systemCodeOf } from "../core/errors.ts";
import { type Lock, lockFile } from "../process/lock.ts";
import type { RunOptions } from "./spec.ts";

const POLL_MS = 20;
const WAITING = "waiting for another trial's run in this repository to end";

/** Runs of one repository share its ports and outside files, so only one goes at a time. `folder` is common to its worktrees. */
export async function inTurn<T>(folder: string, options: RunOptions, run: () => Promise<T>): Promise<T> {
  // Whoever holds this goes next, so a trial of many runs cannot keep another waiting until its end.
  const next = await waitForLock(join(folder, "next-run.lock"), options);
  const turn = await waitForLock(join(folder, "run.lock"), options).finally(() => next?.close());
  try {
    return await run();
  } finally {
    turn?.close();
  }
}

/** Undefined if the file cannot be locked at all, as when another user owns it. */
async function waitForLock(path: string, { signal, onProgress }: RunOptions): Promise<Lock | undefined> {
  for (let tries = 0; ; tries++) {
    try {
      return lockFile(path);
    } catch (error) {
      if (systemCodeOf(error) !== "SQLITE_BUSY") return undefined;
    }
    if (signal?.aborted) throw interrupted();
    if (tries === 1000 / POLL_MS) onProgress?.({ activity: WAITING });
    await sleep(POLL_MS);
  }
}
