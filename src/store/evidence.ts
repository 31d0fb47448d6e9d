import type { Finding } from "../core/evidence.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";
import { readTestId } from "./test-ids.ts";

export interface StoredPair {
  /** Its place among the pairs that its trial's seed gives. */
  number: number;
  seed: number;
  findings: Finding[];
}

/** A pair counts once for its question, however many trials run it. */
export function addPair(
  store: Store,
  questionKey: string,
  trialId: string,
  { number, seed, findings }: StoredPair,
): void {
  store
    .prepare("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?, ?)")
    .run(questionKey, number, seed, trialId, JSON.stringify(findings));
}

/** Oldest first. */
export function earlierPairs(store: Store, questionKey: string): StoredPair[] {
  return store
    .prepare<[string], { number: number; seed: number; findings: string }>(
      "SELECT number, seed, findings FROM pairs WHERE question_key = ? ORDER BY rowid",
    )
    .all(questionKey)
    .map((row) => ({ ...row, findings: readFindings(row.findings) }));
}

/** A trial's own pairs, after those of earlier trials of its question. */
export function pairsBehind(store: Store, trialId: string): { earlier: boolean; findings: Finding[] }[] {
  const sql = `SELECT trial_id AS trial, findings FROM pairs,
      (SELECT question_key AS key, max(rowid) AS last FROM pairs WHERE trial_id = ?)
    WHERE question_key = key AND pairs.rowid <= last ORDER BY pairs.rowid`;
  return store
    .prepare<[string], { trial: string; findings: string }>(sql)
    .all(trialId)
    .map(({ trial, findings }) => ({ earlier: trial !== trialId, findings: readFindings(findings) }));
}

/** A pair as it travels between stores. */
export interface KeyedPair extends StoredPair {
  key: string;
}

export function pairsOfTrial(store: Store, trialId: string): KeyedPair[] {
  return keyedPairs(store, "trial_id = ?", [trialId]);
}

/** Those of every question about two trees, whatever its command and fingerprint. */
export function pairsBetween(store: Store, baseline: string, candidate: string): KeyedPair[] {
  const trials =
    "SELECT id FROM trials WHERE question ->> '$.baseline.tree' = ? AND question ->> '$.candidate.tree' = ?";
  return keyedPairs(store, `trial_id IN (${trials})`, [baseline, candidate]);
}

function keyedPairs(store: Store, condition: string, values: string[]): KeyedPair[] {
  return store
    .prepare<string[], Omit<KeyedPair, "findings"> & { findings: string }>(
      `SELECT question_key AS key, number, seed, findings FROM pairs WHERE ${condition} ORDER BY rowid`,
    )
    .all(...values)
    .map((row) => ({ ...row, findings: readFindings(row.findings) }));
}

function readFindings(text: string): Finding[] {
  return parseStored<Finding[]>(text).map((finding) => ({ ...finding, test: readTestId(finding.test) }));
}
