import type { Job, JobOutcome } from "../core/job.ts";
import type { Progress } from "../core/result.ts";
import type { Worktree } from "../core/worktree.ts";
import { parseStored } from "./json.ts";
import type { Store } from "./open.ts";
import { addOrigin, startedIn } from "./origins.ts";
import { statement } from "./statement.ts";

export interface StoredJob extends Omit<Job, "state"> {
  /** What to run, in the form that its kind reads. */
  request: unknown;
  cancelled: boolean;
}

export function addJob(
  store: Store,
  {
    id,
    kind,
    title,
    schedule,
    startedAt,
    request,
  }: Pick<StoredJob, "id" | "kind" | "title" | "schedule" | "startedAt" | "request">,
  worktree: Worktree,
): void {
  addOrigin(store, id, worktree);
  const sql = "INSERT INTO jobs (id, kind, title, schedule, started_at, work) VALUES (?, ?, ?, ?, ?, ?)";
  statement(store, sql).run(id, kind, title, schedule, startedAt, JSON.stringify(request));
}

export function setProgress(store: Store, id: string, progress: Progress): void {
  statement(store, "UPDATE jobs SET progress = ? WHERE id = ?").run(JSON.stringify(progress), id);
}

export function setOutcome(store: Store, id: string, outcome: JobOutcome): void {
  statement(store, "UPDATE jobs SET outcome = ?, progress = NULL WHERE id = ?").run(JSON.stringify(outcome), id);
}

export function setUndelivered(store: Store, id: string, cause: string): void {
  statement(store, "UPDATE jobs SET undelivered = ? WHERE id = ?").run(cause, id);
}

export function setCancelled(store: Store, id: string, cancelled: boolean): void {
  statement(store, "UPDATE jobs SET cancelled = ? WHERE id = ? AND outcome IS NULL").run(+cancelled, id);
}

export function jobsStartingWith(store: Store, prefix: string): StoredJob[] {
  return select(store, "WHERE id >= ? AND id < ? LIMIT 2", prefix.toLowerCase(), `${prefix.toLowerCase()}~`);
}

/** The trial that holds a finished job's verdict. Its id is not the job's if the job was resumed, or had several. */
export function trialOfJob(store: Store, prefix: string): string | undefined {
  const sql = `SELECT outcome ->> '$.result.id' FROM jobs WHERE id >= $start AND id < $end AND outcome ->> '$.result.grid' IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM trials WHERE trials.id >= $start AND trials.id < $end AND trials.id != jobs.id) LIMIT 2`;
  const [trial, other] = statement<string>(store, sql)
    .pluck()
    .all({ start: prefix, end: `${prefix}~` });
  return other ? undefined : trial;
}

export function unfinishedJobsOf(store: Store, schedule: string): StoredJob[] {
  return select(store, "WHERE schedule = ? AND outcome IS NULL", schedule);
}

/** Newest first. */
export function recentJobs(store: Store, limit: number): StoredJob[] {
  return select(store, "ORDER BY number DESC LIMIT ?", limit);
}

export function latestJob(store: Store, worktree: Worktree): StoredJob | undefined {
  return select(store, `WHERE ${startedIn("jobs", worktree)} ORDER BY number DESC LIMIT 1`, worktree.id)[0];
}

function select(store: Store, clause: string, ...values: unknown[]): StoredJob[] {
  type Row = Omit<StoredJob, "request" | "progress" | "outcome" | "cancelled"> &
    Record<"work" | "progress" | "outcome", string | null> & { cancelled: number };
  const sql = `SELECT id, kind, title, schedule, started_at AS startedAt, work, progress, outcome, cancelled, undelivered FROM jobs ${clause}`;
  return statement<Row>(store, sql)
    .all(...values)
    .map(({ work, progress, outcome, cancelled, ...row }) => ({
      ...row,
      request: parseStored<unknown>(work ?? "null"),
      progress: parseStored<Progress | null>(progress ?? "null"),
      outcome: parseStored<JobOutcome | null>(outcome ?? "null"),
      cancelled: cancelled === 1,
    }));
}
