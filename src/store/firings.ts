import type { Firing } from "../core/provenance.ts";
import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

export function addFiring(
  store: Store,
  lesson: string,
  session: string,
  { at, client, action, decision }: Omit<Firing, "next" | "nextFailed">,
): void {
  statement(store, "INSERT INTO firings VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)").run(
    lesson,
    session,
    at,
    client,
    action,
    decision,
  );
}

export function awaitsNext(store: Store, session: string): boolean {
  return statement(store, "SELECT 1 FROM firings WHERE session = ? AND next IS NULL").get(session) !== undefined;
}

/** The first thing that an agent does after a firing. */
export function noteNext(store: Store, session: string, action: string): void {
  statement(store, "UPDATE firings SET next = ? WHERE session = ? AND next IS NULL").run(action, session);
}

export function awaitsOutcome(store: Store, session: string): boolean {
  const sql = "SELECT 1 FROM firings WHERE session = ? AND next IS NOT NULL AND next_failed IS NULL";
  return statement(store, sql).get(session) !== undefined;
}

export function noteOutcome(store: Store, session: string, action: string, failed: boolean): void {
  const sql = "UPDATE firings SET next_failed = ? WHERE session = ? AND next = ? AND next_failed IS NULL";
  statement(store, sql).run(+failed, session, action);
}

/** Oldest first. */
export function firingsOf(store: Store, lesson: string): Firing[] {
  const sql =
    "SELECT at, client, action, decision, next, next_failed AS failed FROM firings WHERE lesson = ? ORDER BY rowid";
  return statement<Omit<Firing, "nextFailed"> & { failed: number | null }>(store, sql)
    .all(lesson)
    .map(({ failed, ...firing }) => ({ ...firing, nextFailed: failed === null ? null : failed === 1 }));
}

export function firingCounts(store: Store): Map<string, number> {
  return new Map(
    statement<[string, number]>(store, "SELECT lesson, count(*) FROM firings GROUP BY lesson").raw().all(),
  );
}
