import { type Cell, describeCell } from "../core/cells.ts";
import type { Observation } from "../core/evidence.ts";
import type { Progress } from "../core/result.ts";
import { type Inquiry, type Purpose, runsOf } from "./inquiry.ts";
import type { Step } from "./plan.ts";

const ACTIVITIES: Record<Purpose, string> = {
  first: "looking for a difference",
  rerun: "rerunning a failure",
  confirm: "confirming",
};

/** `done` holds the runs of the present pair that have finished. */
export function progressOf(inquiry: Inquiry, step: Step, cell: Cell, done: readonly Observation[]): Progress {
  const activity = `pair ${inquiry.pairs.length + 1}, ${ACTIVITIES[step.purpose]}: ${describeCell(cell)}`;
  const timed = [...done, ...step.cells.flatMap((each) => runsOf(inquiry, each).slice(-1))];
  if (timed.length === 0) return { activity };
  const meanMs = timed.reduce((sum, run) => sum + Math.min(run.durationMs, step.timeoutMs), 0) / timed.length;
  return { activity, remainingMs: meanMs * (step.pairsExpected * step.cells.length - done.length) };
}
