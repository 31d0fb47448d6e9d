import type { Claim } from "../../core/lesson.ts";
import type { Conditions, RecordBody } from "../../core/records.ts";
import type { Arm, TrialResult } from "../../core/result.ts";

/** One attempt to prove a claim. */
export interface Proving {
  id: string;
  claim: Claim;
  conditions: Conditions;
  /** Runs a trial, with so many first pairs if that is given. */
  run(repeat?: number): Promise<TrialResult>;
  /** Runs a trial on earlier code, if the lesson fits that code. */
  runOn?(code: Arm): Promise<TrialResult | undefined>;
  /** Only one trial is to be had. */
  once?: boolean;
  /** A solve made the patch, and nobody has taken it yet. */
  unapplied?: boolean;
  /** The records of a claim that is being added. They are written together with the evidence. */
  alongWith?: RecordBody[];
}

/** Why a run says nothing against a lesson. */
export interface Unfairness {
  /** It may be synced, so it quotes no log. */
  cause: string;
  remedy: string;
}

/** Earlier code of this branch, on which the lesson holds here and now. */
export interface Control {
  tree: string;
  result: TrialResult;
}
