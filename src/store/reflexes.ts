import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

const MOST_SUCCESSES = 1000;

export interface ReflexRow {
  lesson: string;
  key: string;
  /** Why it is not armed, or null if it is. */
  obstacle: string | null;
  pattern: string;
}

/** What a person has decided about a reflex here. */
export interface Switch {
  armed: number;
  at: string;
  name: string;
}

export interface Success {
  line: string;
  /** From the root. */
  folder: string;
  at: string;
}

/** A trigger queues each lesson whose standing has changed. */
export function queuedLessons(store: Store): string[] {
  return statement<string>(store, "SELECT lesson FROM reflex_queue").pluck().all();
}

export function putReflex(store: Store, lesson: string, row: Omit<ReflexRow, "lesson"> | undefined): void {
  statement(store, "DELETE FROM reflex_queue WHERE lesson = ?").run(lesson);
  statement(store, "DELETE FROM reflexes WHERE lesson = ?").run(lesson);
  if (row) statement(store, "INSERT INTO reflexes VALUES (?, ?, ?, ?)").run(lesson, row.key, row.obstacle, row.pattern);
}

export function armedReflexes(store: Store, keys: readonly string[]): ReflexRow[] {
  const sql = "SELECT * FROM reflexes WHERE key IN (SELECT value FROM json_each(?)) AND obstacle IS NULL";
  return statement<ReflexRow>(store, sql).all(JSON.stringify(keys));
}

export function allReflexes(store: Store): ReflexRow[] {
  return statement<ReflexRow>(store, "SELECT * FROM reflexes ORDER BY rowid DESC").all();
}

export function reflexOf(store: Store, lesson: string): ReflexRow | undefined {
  return statement<ReflexRow>(store, "SELECT * FROM reflexes WHERE lesson = ?").get(lesson);
}

/** It stops counting at a few, since it serves only to tell rare from common. */
export function reflexesWithKey(store: Store, key: string): number {
  return (
    statement<number>(store, "SELECT count(*) FROM (SELECT 1 FROM reflexes WHERE key = ? LIMIT 20)").pluck().get(key) ??
    0
  );
}

export function switchOf(store: Store, lesson: string): Switch | undefined {
  return statement<Switch>(store, "SELECT armed, at, name FROM reflex_switches WHERE lesson = ?").get(lesson);
}

export function setSwitch(store: Store, lesson: string, { armed, at, name }: Switch): void {
  statement(store, "INSERT OR REPLACE INTO reflex_switches VALUES (?, ?, ?, ?)").run(lesson, armed, at, name);
}

export function addSuccess(store: Store, { line, folder, at }: Success): void {
  const { lastInsertRowid } = statement(store, "INSERT OR REPLACE INTO successes VALUES (?, ?, ?)").run(
    line,
    folder,
    at,
  );
  statement(store, "DELETE FROM successes WHERE rowid <= ?").run(Number(lastInsertRowid) - MOST_SUCCESSES);
}

export function hasSucceeded(store: Store, line: string, folder: string): boolean {
  return statement(store, "SELECT 1 FROM successes WHERE line = ? AND folder = ?").get(line, folder) !== undefined;
}

export function recentSuccesses(store: Store): Success[] {
  return statement<Success>(store, "SELECT * FROM successes").all();
}
