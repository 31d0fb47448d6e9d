import { proposalsIn, usedIn } from "../../agent/trace.ts";
import type { TrialResult } from "../../core/result.ts";
import { type SolveResult, STOP_REASONS, type Step, type StopReason } from "../../core/solve.ts";
import type { Store } from "../../store/open.ts";
import { type StoredSolve, stepsOf } from "../../store/solves.ts";
import { findTrial } from "../../store/trials.ts";
import { byMerit } from "../../verdict/rank.ts";

const OUTCOMES = ["won", "held", "lost"];

/** What a solve's saved steps come to. With no `stop` it has not ended. */
export function outcomeOf(
  store: Store,
  { id, startedAt, solveSpec }: Omit<StoredSolve, "result">,
  stop: StopReason | null,
  steps: Step[] = stepsOf(store, id),
): SolveResult {
  const proposals = proposalsIn(steps, solveSpec.base.tree);
  const judged = proposals.flatMap(({ trial, outcome }) =>
    trial ? [{ outcome, result: findTrial(store, trial).result as TrialResult }] : [],
  );
  const [best] = judged.sort(
    (a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || byMerit(a.result, b.result),
  );
  const said =
    stop === "gave_up" || stop === "failed" ? proposals.findLast((each) => each.stop === stop)?.said : undefined;
  const review = [...new Set(judged.flatMap(({ outcome, result }) => (outcome === "held" ? [result.id] : [])))];
  const waits = stop === "attempts" && review.length > 0 ? ", and a patch is kept for you to decide" : "";
  return {
    id,
    task: solveSpec.task,
    startedAt,
    solved: stop === "solved",
    stop,
    reason: stop === null ? "its process died" : [STOP_REASONS[stop], said].filter(Boolean).join(": ") + waits,
    trial: best?.result ?? null,
    unreduced: null,
    review,
    proposals,
    lesson: null,
    skill: null,
    used: usedIn(steps),
    applied: false,
    notices: [],
  };
}
