import { CELLS, type Cell } from "../core/cells.ts";
import { describeRun } from "../core/contest.ts";
import type { Observation } from "../core/evidence.ts";
import type { Progress } from "../core/result.ts";
import type { Step } from "../verdict/plan.ts";
import { type Inquiry, type Purpose, runsOf } from "../verdict/trial-state.ts";

const ACTIVITIES: Record<Purpose, string> = {
  first: "looking for a difference",
  rerun: "rerunning a failure",
  confirm: "confirming",
  widen: "confirming with whole runs",
  measure: "measuring",
};

/** `done` holds the runs of the present pair that have finished. */
export function progressOf(
  inquiry: Inquiry,
  step: Step,
  cell: Cell,
  done: readonly Observation[],
  candidates: number,
): Progress {
  const activity = `pair ${inquiry.pairs.length + 1}, ${ACTIVITIES[step.purpose]}: ${describeRun(cell, inquiry.contest)}`;
  const earlier = CELLS.flatMap((each) => runsOf(inquiry, each).slice(-1));
  const timed = [...done, ...earlier, ...(inquiry.knownBaseline ? [inquiry.knownBaseline] : [])];
  const alike = timed.filter(({ scope }) => (scope === undefined) === (step.scope === undefined));
  if (alike.length === 0) return { activity };
  const meanMs = alike.reduce((sum, run) => sum + Math.min(run.durationMs, step.timeoutMs), 0) / alike.length;
  const runsInPair = step.cells.length + candidates - 1;
  return { activity, remainingMs: meanMs * Math.max(1, step.pairsExpected * runsInPair - done.length) };
}
