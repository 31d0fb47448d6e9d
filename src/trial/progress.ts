import { CELLS, type Cell } from "../core/cells.ts";
import { describeRun } from "../core/contest.ts";
import type { Observation } from "../core/evidence.ts";
import type { Progress } from "../core/result.ts";
import type { PlannedPair } from "../verdict/plan.ts";
import { type Purpose, runsOf, type TrialState } from "../verdict/trial-state.ts";

const ACTIVITIES: Record<Purpose, string> = {
  first: "looking for a difference",
  rerun: "rerunning a failure",
  repeat: "repeating a failed check",
  confirm: "confirming",
  widen: "confirming with whole runs",
  measure: "measuring",
};

/** `done` holds the runs of the present pair that have finished. */
export function progressOf(
  trial: TrialState,
  step: PlannedPair,
  cell: Cell,
  done: readonly Observation[],
  candidates: number,
): Progress {
  const activity = `pair ${trial.pairs.length + 1}, ${ACTIVITIES[step.purpose]}: ${describeRun(cell, trial.contest)}`;
  const earlier = CELLS.flatMap((each) => runsOf(trial, each).slice(-1));
  const timed = [...done, ...earlier, ...(trial.knownBaseline ? [trial.knownBaseline] : [])];
  const alike = timed.filter(({ scope }) => (scope === undefined) === (step.scope === undefined));
  if (alike.length === 0) return { activity };
  const meanMs = alike.reduce((sum, run) => sum + Math.min(run.durationMs, step.timeoutMs), 0) / alike.length;
  const runsInPair = step.cells.length + candidates - 1;
  return { activity, remainingMs: meanMs * Math.max(1, step.pairsExpected * runsInPair - done.length) };
}
