import { gunzipSync, gzipSync } from "node:zlib";
import { digest } from "../core/digest.ts";
import type { RunRecord } from "../core/result.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";

type Row = Omit<RunRecord, "log" | "timedOut" | "passed" | "scope"> & {
  scope: string;
  timedOut: number;
  passed: number;
  gzip: Buffer | null;
};

export function addRun(store: Store, trialId: string, run: RunRecord): void {
  const log = run.log ?? "";
  const logDigest = digest(log);
  store
    .transaction(() => {
      store.prepare("INSERT OR IGNORE INTO logs VALUES (?, ?)").run(logDigest, gzipSync(log));
      store
        .prepare("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .run(
          trialId,
          run.pair,
          run.pairSeed,
          run.cell,
          JSON.stringify(run.scope),
          run.exitCode,
          +run.timedOut,
          +run.passed,
          run.durationMs,
          logDigest,
        );
    })
    .immediate();
}

export function runsOfTrial(store: Store, trialId: string): RunRecord[] {
  const sql = `SELECT pair, pair_seed AS pairSeed, cell, scope, exit_code AS exitCode, timed_out AS timedOut, passed,
      duration_ms AS durationMs, gzip
    FROM runs LEFT JOIN logs ON logs.digest = runs.log_digest WHERE trial_id = ? ORDER BY number`;
  return store
    .prepare<[string], Row>(sql)
    .all(trialId)
    .map(({ gzip, timedOut, passed, ...run }) => ({
      ...run,
      scope: parseStored<string[] | null>(run.scope),
      timedOut: timedOut === 1,
      passed: passed === 1,
      log: gzip === null ? null : gunzipSync(gzip).toString(),
    }));
}

/** Drops the logs that none of the trials to keep has printed. Verdicts and evidence stay. */
export function dropLogs(store: Store, keep: () => string[], dryRun: boolean): { logs: number; bytes: number } {
  const old = `FROM logs WHERE digest NOT IN
    (SELECT log_digest FROM runs WHERE trial_id IN (SELECT value FROM json_each(?)))`;
  // In one transaction, so that a trial that starts meanwhile loses nothing.
  const drop = store.transaction(() => {
    const kept = JSON.stringify(keep());
    const found = store
      .prepare<[string], { logs: number; bytes: number }>(
        `SELECT count(*) AS logs, total(length(gzip)) AS bytes ${old}`,
      )
      .get(kept);
    if (!dryRun) store.prepare(`DELETE ${old}`).run(kept);
    return found ?? { logs: 0, bytes: 0 };
  });
  const dropped = dryRun ? drop() : drop.immediate();
  if (!dryRun && dropped.logs > 0) store.exec("VACUUM");
  return dropped;
}
