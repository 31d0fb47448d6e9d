import type { Lesson, LessonStatus } from "./lesson.ts";
import type { Actor, RecordBody, TrialDigest } from "./records.ts";
import type { RunRecord, TrialResult } from "./result.ts";

export interface LessonEvent {
  record: string;
  at: string;
  kind: RecordBody["kind"];
  by: Actor;
  /** The remote that it came from, and the owner of the trusted key that signed it. */
  source: string | null;
  signer: string | null;
  cause: string;
  /** The status to which it brought the lesson, or null if it changed none. */
  status: LessonStatus | null;
}

export interface LessonTrial extends TrialDigest {
  at: string;
  /** The rest is null for a trial that was run elsewhere. */
  result: TrialResult | null;
  runs: RunRecord[] | null;
  replay: string | null;
}

export interface Provenance extends Omit<Lesson, "trials"> {
  proposedBy: Actor | null;
  history: LessonEvent[];
  trials: LessonTrial[];
  /** The lines by which its failure is known. They stay on the machine that saw them. */
  signature: string[];
  diff: string | null;
  reflex: ReflexState | null;
  firings: Firing[];
}

/** What an attempt to prove a lesson came to. */
export interface Attempt extends Lesson {
  outcome: "proven" | "refuted" | "unproven" | "skipped";
  finding: string;
  /** Null for a new lesson. */
  was: LessonStatus | null;
  /** What had changed since its last proof. */
  drifted: string[];
  notices: string[];
}

/** One time that a reflex matched, and what the agent did next. */
export interface Firing {
  at: string;
  client: string;
  action: string;
  decision: string;
  next: string | null;
  nextFailed: boolean | null;
}

export interface ReflexState {
  armed: boolean;
  /** That of a stale lesson, or of a patch lesson, only advises. */
  state: "armed" | "advises" | "unarmed";
  obstacle: string | null;
}
