import { DojoError } from "../core/errors.ts";
import type { Fingerprint, TrialInputs, TrialResult, TrialSummary, Verdict } from "../core/result.ts";
import { listSome } from "../core/words.ts";
import type { Worktree } from "../core/worktree.ts";
import { trialOfJob } from "./jobs.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";
import { addOrigin, startedIn } from "./origins.ts";

export interface TrialStart {
  id: string;
  startedAt: string;
  firstPair: number;
  question: TrialInputs;
  environments: { baseline: Fingerprint; candidate: Fingerprint };
}

export interface StoredTrial extends TrialStart {
  /** Undefined while the trial runs, and after it was interrupted. */
  result: TrialResult | undefined;
}

interface Row {
  id: string;
  started_at: string;
  first_pair: number;
  question: string;
  environments: string;
  verdict: Verdict | null;
  result: string | null;
}

const JOINED = "trials LEFT JOIN results ON results.trial_id = trials.id";

export function startTrial(store: Store, start: TrialStart, worktree: Worktree): void {
  const { id, startedAt, firstPair, question, environments } = start;
  addOrigin(store, id, worktree);
  store
    .prepare("INSERT INTO trials (id, started_at, first_pair, question, environments) VALUES (?, ?, ?, ?, ?)")
    .run(id, startedAt, firstPair, JSON.stringify(question), JSON.stringify(environments));
}

export function finishTrial(store: Store, result: TrialResult): void {
  store.prepare("INSERT INTO results VALUES (?, ?, ?)").run(result.id, result.verdict, JSON.stringify(result));
}

/** Newest first. */
export function listTrials(store: Store, limit: number): TrialSummary[] {
  const sql = `SELECT id, started_at, question, verdict FROM ${JOINED} ORDER BY number DESC LIMIT ?`;
  return store
    .prepare<[number], Pick<Row, "id" | "started_at" | "question" | "verdict">>(sql)
    .all(limit)
    .map(({ id, started_at, question, verdict }) => {
      const { baseline, candidate, command, chaos } = parseStored<TrialInputs>(question);
      return {
        id,
        startedAt: started_at,
        verdict,
        baseline: baseline.label,
        candidate: candidate.label,
        command,
        chaos: chaos && { fixtures: chaos.fixtures, calm: chaos.calm ?? false },
      };
    });
}

/** The candidate trees of the latest finished trials of patches in a worktree, newest first. */
export function recentlyTried(store: Store, worktree: Worktree): { id: string; tree: string }[] {
  const sql = `SELECT id, question ->> '$.candidate.tree' AS tree FROM ${JOINED}
    WHERE verdict IS NOT NULL AND question ->> '$.contest' IS NULL AND ${startedIn("trials", worktree)}
    ORDER BY number DESC LIMIT 200`;
  return store.prepare<[string], { id: string; tree: string }>(sql).all(worktree.id);
}

/** Of the latest trials, those whose task, tests or failure hold the most of some words. */
export function trialsMentioning(
  store: Store,
  words: readonly string[],
  limit: number,
): Pick<TrialResult, "id" | "verdict" | "task" | "reason">[] {
  const sql = `SELECT * FROM (SELECT trial AS id, verdict, task, reason, (SELECT count(*) FROM json_each(?) WHERE instr(told, value)) AS hits FROM
      (SELECT id AS trial, verdict, result ->> 'task' AS task, result ->> 'reason' AS reason,
        lower(concat(result ->> 'task', result ->> '$.tests.fixed', result ->> '$.tests.broken', result ->> '$.tests.stillFailing', result ->> '$.excerpt.text')) AS told
      FROM ${JOINED} WHERE verdict IS NOT NULL ORDER BY number DESC LIMIT 500)) WHERE hits > 0 ORDER BY hits DESC LIMIT ?`;
  return store
    .prepare<[string, number], Pick<TrialResult, "id" | "verdict" | "task" | "reason">>(sql)
    .all(JSON.stringify(words.slice(0, 30)), limit);
}

export function hasTrial(store: Store, id: string): boolean {
  return store.prepare("SELECT 1 FROM trials WHERE id = ?").get(id) !== undefined;
}

/** Finished or not, every trial in which this command met that rival. */
export function contestsOf(store: Store, prefer: string, avoid: string | null): string[] {
  const sql = `SELECT id FROM trials WHERE question ->> '$.contest' IS NOT NULL
    AND question ->> '$.command' = ? AND question ->> '$.contest.avoid' IS ?`;
  return store.prepare<[string, string | null], string>(sql).pluck().all(prefer, avoid);
}

/** The trial that a user names, or with no id the latest one of their worktree. */
export function namedOrLatestTrial(store: Store, prefix: string | undefined, worktree: Worktree): StoredTrial {
  if (prefix !== undefined) return findTrial(store, prefix);
  const sql = `SELECT id FROM trials WHERE ${startedIn("trials", worktree)} ORDER BY number DESC LIMIT 1`;
  const id = store.prepare<[string], string>(sql).pluck().get(worktree.id);
  if (id !== undefined) return findTrial(store, id);
  throw listTrials(store, 1).length === 0
    ? new DojoError("unknown_trial", "This repository has no trial yet.", "Run `dojo trial`.")
    : new DojoError(
        "unknown_trial",
        "This worktree has no trial yet.",
        "Run `dojo trial`, or give the id of another worktree's trial: `dojo log` lists them.",
      );
}

/** By any unique start of its id or its job's. */
export function findTrial(store: Store, prefix: string): StoredTrial {
  const start = prefix && (trialOfJob(store, prefix.toLowerCase()) ?? prefix.toLowerCase());
  const rows = store
    .prepare<string[], Row>(`SELECT * FROM ${JOINED} WHERE id >= ? AND id < ? LIMIT 6`)
    .all(start, `${start}~`);
  const [row] = rows;
  if (row === undefined || start === "")
    throw new DojoError(
      "unknown_trial",
      `No trial has an id that starts with "${prefix}".`,
      "`dojo log` lists the ids.",
    );
  if (rows.length > 1) {
    const ids = rows.slice(0, 5).map(({ id }) => id);
    throw new DojoError(
      "unknown_trial",
      `"${prefix}" fits several trials, such as ${listSome(ids)}.`,
      "Type more of the id.",
    );
  }
  return {
    id: row.id,
    startedAt: row.started_at,
    firstPair: row.first_pair,
    question: parseStored<TrialInputs>(row.question),
    environments: parseStored<TrialStart["environments"]>(row.environments),
    result: row.result === null ? undefined : parseStored<TrialResult>(row.result),
  };
}
