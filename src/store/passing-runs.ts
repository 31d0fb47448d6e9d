import { gunzipSync, gzipSync } from "node:zlib";
import type { Observation, TestState } from "../core/evidence.ts";
import { type TestKind, testId } from "../core/test-id.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";

/** The world outside the fingerprint drifts, so a remembered pass is not trusted for long. */
const LIFETIME_MS = 24 * 3_600_000;

type Row = [kind: TestKind, unit: string, name: string, state: TestState];

/** These are a cache and no evidence. `runKey` covers the tree, the command and the fingerprint. */
export function rememberPass(store: Store, runKey: string, { tests, durationMs }: Observation): void {
  const gzip = gzipSync(
    JSON.stringify([...tests].map(([{ kind, unit, name }, state]): Row => [kind, unit, name, state])),
    { level: 1 },
  );
  store.prepare("DELETE FROM passing_runs WHERE ran_at < ?").run(Date.now() - LIFETIME_MS);
  store.prepare("INSERT OR REPLACE INTO passing_runs VALUES (?, ?, ?, ?)").run(runKey, Date.now(), durationMs, gzip);
}

export function forgetPass(store: Store, runKey: string): void {
  store.prepare("DELETE FROM passing_runs WHERE run_key = ?").run(runKey);
}

export function recallPass(store: Store, runKey: string): Observation | undefined {
  const row = store
    .prepare<[string, number], { durationMs: number; gzip: Buffer }>(
      "SELECT duration_ms AS durationMs, gzip FROM passing_runs WHERE run_key = ? AND ran_at >= ?",
    )
    .get(runKey, Date.now() - LIFETIME_MS);
  if (row === undefined) return undefined;
  const rows = parseStored<Row[]>(gunzipSync(row.gzip).toString());
  const tests = new Map(rows.map(([kind, unit, name, state]) => [testId(kind, unit, name), state]));
  return { succeeded: true, tests, durationMs: row.durationMs, timedOut: false, reused: true };
}
