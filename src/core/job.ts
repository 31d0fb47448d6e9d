import type { Progress } from "./result.ts";

export type JobState = "running" | "finished" | "cancelled" | "interrupted";

export interface JobOutcome {
  exitCode: number;
  /** One line. */
  summary: string;
  /** What the same command would print with `--json`. */
  result: unknown;
}

export interface Job {
  id: string;
  kind: "trial" | "solve" | "command";
  title: string;
  /** The schedule that started it. */
  schedule: string | null;
  startedAt: string;
  /** `interrupted` is a job whose process died. */
  state: JobState;
  progress: Progress | null;
  outcome: JobOutcome | null;
  /** Why its webhook was not delivered. */
  undelivered: string | null;
}

export interface ScheduleView {
  name: string;
  cron: string;
  run: string;
  /** One from the user's own settings needs no approval. */
  origin: "repository" | "user";
  approved: boolean;
  next: string | null;
}
