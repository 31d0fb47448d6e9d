import type { Lesson, LessonBrief, LessonStatus } from "../core/lesson.ts";
import type { Conditions } from "../core/records.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** A lesson before today's checkout is considered. It is stale unless one of its sets of conditions still holds. */
export interface IndexedLesson {
  lesson: Lesson;
  conditions: Conditions[];
  /** The time of its latest proof. */
  provenAt?: string;
}

export interface IndexEntry extends IndexedLesson {
  wasProven: boolean;
  scopes: { glob: string; base: string; needle: string }[];
  words: Record<"insight" | "commands" | "signature", string>;
}

export interface SearchLimits {
  limit: number;
  provenOnly: boolean;
}

interface Scope {
  glob: string;
  lesson: number;
}

const FIRST_PAGE = 64;

export function putLesson(store: Store, { lesson, conditions, provenAt, wasProven, scopes, words }: IndexEntry): void {
  const run = (sql: string, ...values: unknown[]): unknown => statement(store, sql).run(...values);
  const known = statement<number>(store, "SELECT number FROM lessons WHERE id = ?").pluck().get(lesson.id);
  if (known !== undefined) {
    run("DELETE FROM scopes WHERE lesson = ?", known);
    run("DELETE FROM lesson_words WHERE rowid = ?", known);
  }
  const { id, status, confidence, skill } = lesson;
  const { lastInsertRowid: number } = statement(
    store,
    "INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?)",
  ).run(
    ...[known ?? null, id, status, confidence ?? 0, skill?.name ?? null, +wasProven],
    JSON.stringify({ lesson, conditions, provenAt }),
  );
  for (const { glob, base, needle } of scopes)
    run("INSERT OR IGNORE INTO scopes VALUES (?, ?, ?, ?, ?)", base, -(confidence ?? 0), number, glob, needle);
  const sql = "INSERT INTO lesson_words (rowid, insight, commands, signature) VALUES (?, ?, ?, ?)";
  run(sql, number, words.insight, words.commands, words.signature);
}

export function lessonNumbered(store: Store, number: number): IndexedLesson {
  return select(store, "WHERE number = ?", number)[0] as IndexedLesson;
}

export function lessonsStartingWith(store: Store, prefix: string): IndexedLesson[] {
  return select(store, "WHERE id >= ? AND id < ? LIMIT 6", prefix, `${prefix}~`);
}

/** Newest first. */
export function lessonsWithStatus(
  store: Store,
  statuses: readonly LessonStatus[],
  limit = -1,
  offset = 0,
): IndexedLesson[] {
  const page =
    "SELECT number FROM lessons WHERE status IN (SELECT value FROM json_each(?)) ORDER BY number DESC LIMIT ? OFFSET ?";
  return select(store, `WHERE number IN (${page}) ORDER BY number DESC`, JSON.stringify(statuses), limit, offset);
}

export function patchCandidates(store: Store): Lesson[] {
  const where = "WHERE status = 'candidate' AND summary ->> '$.lesson.fix' IS NOT NULL";
  return select(store, where).map(({ lesson }) => lesson);
}

export function countLessons(store: Store): Partial<Record<LessonStatus, number>> {
  return Object.fromEntries(
    statement<[LessonStatus, number]>(store, "SELECT status, count(*) FROM lessons GROUP BY status").raw().all(),
  );
}

/** One proven lesson for each set of conditions, and how many have that set. */
export function provenByConditions(store: Store): { sample: IndexedLesson; total: number }[] {
  const sql = "SELECT number, count(*) FROM lessons WHERE status = 'proven' GROUP BY summary -> 'conditions'";
  const groups = statement<[number, number]>(store, sql).raw().all();
  return groups.map(([number, total]) => ({ sample: lessonNumbered(store, number), total }));
}

export function provenOutlines(
  store: Store,
): { number: number; id: string; scope: string[]; confidence: number; isSkill: number }[] {
  const outline =
    "json_object('number', number, 'id', id, 'scope', summary -> '$.lesson.scope', 'confidence', confidence, 'isSkill', skill IS NOT NULL)";
  const sql = `SELECT ${outline} FROM lessons WHERE status = 'proven'`;
  return JSON.parse(`[${statement<string>(store, sql).pluck().all()}]`);
}

export function briefsOf(store: Store, ids: readonly string[]): LessonBrief[] {
  const sql =
    "SELECT id, status, summary ->> '$.lesson.insight' AS insight FROM lessons WHERE id IN (SELECT value FROM json_each(?))";
  return statement<LessonBrief>(store, sql).all(JSON.stringify(ids));
}

export function everyProvenSkill(store: Store): IndexedLesson[] {
  return select(store, "WHERE skill IS NOT NULL AND status = 'proven' ORDER BY skill");
}

export function provenSkills(store: Store, name: string): IndexedLesson[] {
  return select(store, "WHERE skill = ? AND status = 'proven'", name);
}

/** The scopes with this base, best first. Given a file, only those that it could match. */
export function scopesAt(store: Store, base: string, file: string | undefined): Generator<Scope> {
  const where = "base = $base AND ($file IS NULL OR instr($file, needle))";
  return paged(store, where, { base, file: file ?? null });
}

export function scopesUnder(store: Store, folder: string): Generator<Scope> {
  const range = folder === "" ? { from: "", to: "\u{10ffff}" } : { from: `${folder}/`, to: `${folder}0` };
  return paged(store, "base > $from AND base < $to", range);
}

/** Best first, each with how many different words of it matched. */
export function matchWords(
  store: Store,
  query: string,
  { limit, provenOnly }: SearchLimits,
): { indexed: IndexedLesson; hits: number }[] {
  const marked = [0, 1, 2].map((column) => `highlight(lesson_words, ${column}, char(1), char(2))`).join(" || ");
  const filter = provenOnly ? "AND (SELECT status FROM lessons WHERE number = lesson_words.rowid) = 'proven'" : "";
  const sql = `SELECT rowid, ${marked} AS marked FROM lesson_words WHERE lesson_words MATCH ? ${filter} ORDER BY rank LIMIT ?`;
  return statement<{ rowid: number; marked: string }>(store, sql)
    .all(query, limit)
    .map((row) => ({
      indexed: lessonNumbered(store, row.rowid),
      hits: new Set(
        row.marked
          .toLowerCase()
          .split("\x01")
          .slice(1)
          .map((part) => part.split("\x02", 1)[0]),
      ).size,
    }));
}

/** Most readers stop within the first few. */
function* paged(store: Store, where: string, values: object): Generator<Scope> {
  const sql = `SELECT glob, lesson FROM scopes WHERE ${where} ORDER BY rank, lesson LIMIT $limit OFFSET $offset`;
  const first = statement<Scope>(store, sql).all({ ...values, limit: FIRST_PAGE, offset: 0 });
  yield* first;
  if (first.length === FIRST_PAGE)
    yield* statement<Scope>(store, sql).all({ ...values, limit: -1, offset: FIRST_PAGE });
}

function select(store: Store, clause: string, ...values: unknown[]): IndexedLesson[] {
  return statement<string>(store, `SELECT summary FROM lessons ${clause}`)
    .pluck()
    .all(...values)
    .map((summary) => parseStored<IndexedLesson>(summary));
}
