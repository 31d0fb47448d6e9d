import type { Store } from "./open.ts";

const DAY_MS = 86_400_000;
const OBJECT_ID = /\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g;

/** The trials that some lesson cites, whatever its status, and the earlier ones whose pairs count toward those. */
const CITED = `WITH cited AS (SELECT value ->> 'id' AS id FROM records, json_each(text, '$.trials') WHERE kind = 'evidence')
  SELECT id FROM cited
  UNION SELECT trial_id FROM pairs WHERE question_key IN (SELECT question_key FROM pairs WHERE trial_id IN cited)`;

/** The trials that started since a time or that a lesson rests on, and those of the last day that have no verdict yet. */
export function trialsToKeep(store: Store, since: Date): string[] {
  const sql = `SELECT id FROM trials WHERE started_at >= ? OR id IN (${CITED})
    OR started_at >= ? AND id NOT IN (SELECT trial_id FROM results)`;
  return store.prepare<string[], string>(sql).pluck().all(since.toISOString(), orLastDay(since).toISOString());
}

export function trialsSince(store: Store, since: Date): string[] {
  return store
    .prepare<[string], string>("SELECT id FROM trials WHERE started_at >= ?")
    .pluck()
    .all(since.toISOString());
}

/** Every Git object that is named by these trials, or by a solve, a job or an agent's session that is still of use. */
export function objectsToKeep(store: Store, trials: readonly string[], since: Date): Set<string> {
  const sql = `WITH kept AS (SELECT * FROM solves WHERE active_at >= iif(result IS NULL, $lastDay, $since))
    SELECT question FROM trials WHERE id IN (SELECT value FROM json_each($trials))
    UNION ALL SELECT commission FROM kept
    UNION ALL SELECT step ->> 'tree' FROM steps WHERE solve IN (SELECT id FROM kept)
    UNION ALL SELECT work FROM jobs WHERE outcome IS NULL AND started_at >= iif(cancelled, $since, $lastDay)
    UNION ALL SELECT value FROM session_notes WHERE session IN (SELECT session FROM session_notes WHERE at >= $lastDayMs)`;
  const lastDay = orLastDay(since);
  const texts = store
    .prepare<[object], string | null>(sql)
    .pluck()
    .all({
      trials: JSON.stringify(trials),
      since: since.toISOString(),
      lastDay: lastDay.toISOString(),
      lastDayMs: lastDay.getTime(),
    });
  return new Set(texts.flatMap((text) => text?.match(OBJECT_ID) ?? []));
}

export function countTrialsNaming(store: Store, objects: ReadonlySet<string>): number {
  const questions = store.prepare<[], string>("SELECT question FROM trials").pluck().all();
  return questions.filter((question) => question.match(OBJECT_ID)?.some((id) => objects.has(id))).length;
}

/** An agent's session that comes back after its snapshot was dropped starts afresh. */
export function forgetNotesOf(store: Store, objects: ReadonlySet<string>): void {
  const sql = "DELETE FROM session_notes WHERE value IN (SELECT value FROM json_each(?))";
  store.prepare(sql).run(JSON.stringify([...objects]));
}

/** Work that has not ended may only be between two steps, so it is kept for a day at least. */
function orLastDay(since: Date): Date {
  return new Date(Math.min(since.getTime(), Date.now() - DAY_MS));
}
