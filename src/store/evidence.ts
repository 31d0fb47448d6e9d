import type { Finding } from "../core/evidence.ts";
import type { Store } from "./open.ts";

/** A pair counts once for its question, however many trials run it. */
export function addPair(store: Store, questionKey: string, trialId: string, seed: number, findings: Finding[]): void {
  store
    .prepare("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?)")
    .run(questionKey, seed, trialId, JSON.stringify(findings));
}

/** The findings of each earlier pair on a question, oldest first. */
export function earlierPairs(store: Store, questionKey: string): Finding[][] {
  return store
    .prepare<[string], string>("SELECT findings FROM pairs WHERE question_key = ? ORDER BY rowid")
    .pluck()
    .all(questionKey)
    .map((findings) => JSON.parse(findings) as Finding[]);
}
