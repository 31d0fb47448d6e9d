import type { EncodedRecord, HeldRecord, RecordBody } from "../core/records.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** Returns whether it was new. Of a lesson that was purged here, only tombstones are taken. */
export function putRecord(store: Store, { id, lesson, text, body }: EncodedRecord, source: string | null): boolean {
  if (!(body.kind === "retirement" && body.purged) && isPurged(store, lesson)) return false;
  const sql = "INSERT OR IGNORE INTO records VALUES (NULL, ?, ?, ?, ?, ?)";
  return statement(store, sql).run(id, lesson, body.kind, source, text).changes > 0;
}

export function recordsOf(store: Store, lesson: string): HeldRecord[] {
  const sql = `SELECT id, text, source, (SELECT min(signer) FROM vouches WHERE record = id) AS signer
    FROM records WHERE lesson = ?`;
  return statement<Omit<HeldRecord, "body"> & { text: string }>(store, sql)
    .all(lesson)
    .map(({ id, text, source, signer }) => ({ id, source, signer, body: parseStored<RecordBody>(text) }));
}

export function allRecords(store: Store): IterableIterator<{ id: string; text: string }> {
  return statement<{ id: string; text: string }>(store, "SELECT id, text FROM records").iterate();
}

export function isPurged(store: Store, lesson: string): boolean {
  return statement(store, "SELECT 1 FROM purged WHERE id = ?").get(lesson) !== undefined;
}

/** The table also names the trials that went with them, whose ids are shorter. */
export function purgedLessons(store: Store): string[] {
  return statement<string>(store, "SELECT id FROM purged WHERE length(id) = 64").pluck().all();
}

/** Lets a lesson's records be imported again. */
export function unmarkPurged(store: Store, lesson: string): void {
  statement(store, "DELETE FROM purged WHERE id = ?").run(lesson);
}

/** Whether some other lesson rests on a trial. */
export function isCited(store: Store, trial: string, except: string): boolean {
  const sql = "SELECT 1 FROM records WHERE kind = 'evidence' AND lesson != ? AND instr(text, ?)";
  return statement(store, sql).get(except, `"${trial}"`) !== undefined;
}

export function lessonsWithTombstones(store: Store): string[] {
  const sql =
    "SELECT DISTINCT lesson FROM records INDEXED BY retirements WHERE kind = 'retirement' AND text ->> 'purged'";
  return statement<string>(store, sql).pluck().all();
}

/** The one exception to immutability. It takes a lesson's records but its tombstones, and the trials named. */
export function erase(store: Store, lesson: string, trials: readonly string[]): void {
  for (const id of [lesson, ...trials]) statement(store, "INSERT OR IGNORE INTO purged VALUES (?)").run(id);
  const content = "FROM records WHERE lesson = ? AND NOT (kind = 'retirement' AND text ->> 'purged')";
  store.prepare(`DELETE FROM shared WHERE record IN (SELECT number ${content})`).run(lesson);
  store.prepare(`DELETE ${content}`).run(lesson);
  for (const table of ["reflexes", "firings"]) store.prepare(`DELETE FROM ${table} WHERE lesson = ?`).run(lesson);
  store.prepare("DELETE FROM session_notes WHERE instr(value, ?)").run(lesson.slice(0, 12));
  for (const id of trials) {
    for (const table of ["results", "runs", "pairs"]) store.prepare(`DELETE FROM ${table} WHERE trial_id = ?`).run(id);
    store.prepare("DELETE FROM trials WHERE id = ?").run(id);
  }
  store.exec("DELETE FROM logs WHERE digest NOT IN (SELECT log_digest FROM runs)");
}

/** Deleted text stays in the search index, in free pages and in the write-ahead log until each is rewritten. */
export function scrub(store: Store): void {
  store.exec("INSERT INTO lesson_words (lesson_words) VALUES ('rebuild'); VACUUM");
  store.pragma("wal_checkpoint(TRUNCATE)");
}
