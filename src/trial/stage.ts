import type { Side } from "../core/cells.ts";
import type { TrialResult } from "../core/result.ts";
import type { TrialFacts, TrialState } from "../verdict/trial-state.ts";
import type { PreparedTrial, PreparedTrials } from "./context.ts";
import type { Run, RunOutcome, RunRequest } from "./run-request.ts";

/** An optional part of a trial, such as chaos or a metric. The rest of the engine knows of none by name. */
export interface Stage {
  /** Comes before the pairs. It may run trials of its own, and returns those that are to run next. */
  prepare?(trials: PreparedTrials, engine: Engine): Promise<PreparedTrials>;
  /** Called once for each candidate. */
  hooks(trial: PreparedTrial): StageHooks;
}

/** What a stage may ask of the engine. */
export interface Engine {
  runToVerdict(trials: PreparedTrials): Promise<TrialResult[]>;
  /** Single runs, which are not stored. */
  runFor(trial: PreparedTrial): Promise<Run>;
}

export interface StageHooks {
  /** What the planner and the verdict rules must know of the stage. */
  facts?: Partial<TrialFacts>;
  /** No run of another trial may stand for one of this trial, nor the other way round. */
  needsOwnRuns?: boolean;
  /** Wraps each run. It may change the request and the outcome, and call `next` more than once. */
  run?(request: RunRequest, next: Run): Promise<RunOutcome>;
  /** Sees each run that counts for this candidate, those that it shares with a rival too. */
  onRun?(side: Side, outcome: RunOutcome): Promise<void> | void;
  /** Adds its part to the result, or throws if the trial did not do what was asked. */
  report?(result: TrialResult, state: TrialState): TrialResult;
}
