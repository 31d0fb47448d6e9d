import type { DifferenceKind } from "./evidence.ts";
import type { LessonStatus } from "./lesson.ts";
import type { RunRecord, TrialInputs, TrialResult } from "./result.ts";

/** The evidence after each pair of a question. */
export interface Curve {
  /** The e-value at which a difference is confirmed. */
  bar: number;
  /** `earlier` marks the pairs of an earlier trial of the same question. */
  points: { earlier: boolean; e: Partial<Record<DifferenceKind, number>> }[];
}

/** All that a reviewer is shown of one trial. */
export interface TrialDetail {
  id: string;
  startedAt: string;
  question: TrialInputs;
  /** Null while it runs, and after it was interrupted. */
  result: TrialResult | null;
  runs: RunRecord[];
  /** Null where Git has pruned the trees. */
  diff: string | null;
  curve: Curve;
}

export interface Overview {
  root: string;
  lessons: Partial<Record<LessonStatus, number>>;
}
