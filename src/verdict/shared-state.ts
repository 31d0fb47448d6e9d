import { isFailing, type Observation } from "../core/evidence.ts";
import { scopeOfTests } from "../core/run-scope.ts";
import type { TestId } from "../core/test-id.ts";
import { causeIn } from "./certain.ts";
import { failuresIn, stateIn } from "./test-states.ts";
import { passedInWholeRun, type Runs, runsOf, type TrialState } from "./trial-state.ts";

/** Fewer failures in a row than this are too often a flaky test's. */
const LEAST_LATER_FAILURES = 3;

/** The tests that passed on the baseline before the candidate first ran, and have failed there in every run since. */
export function spoiltTests(trial: TrialState): TestId[] {
  const later = runsOf(trial, "old/old").slice(1);
  return suspectsIn(trial, later.flatMap(failuresIn)).filter(
    (test) => later.filter((run) => isFailing(stateIn(run, test))).length >= LEAST_LATER_FAILURES,
  );
}

/**
 * A test that passed on old/old and fails on old/new was made stricter, or was spoilt by the candidate's run between
 * the two. Only old/old can tell, so it runs beside the confirming cells until it has passed again.
 */
export function withBaselineCheck<T extends Runs>(trial: TrialState, runs: T): T {
  if (runs.cells.some((cell) => trial.cells[cell] === trial.cells["old/old"])) return runs;
  const failures = runsOf(trial, "old/new")
    .slice(-1)
    .flatMap((run) => failuresIn(run).filter((test) => causeIn(run, test) === undefined));
  const suspects = suspectsIn(trial, failures);
  if (suspects.length === 0) return runs;
  const scope = scopeOfTests(suspects);
  return { ...runs, cells: [...runs.cells, "old/old"], scopeByCell: { ...runs.scopeByCell, "old/old": scope } };
}

function suspectsIn(trial: TrialState, failures: readonly TestId[]): TestId[] {
  const [first, ...later] = runsOf(trial, "old/old");
  if (first === undefined || trial.underFaults || trial.contest || !ranBeforeCandidate(trial, first)) return [];
  return [...new Set(failures)].filter(
    (test) =>
      stateIn(first, test) === "pass" &&
      !later.some((run) => stateIn(run, test) === "pass") &&
      // An earlier trial's pass may just be out of date. It is doubted only where it would make a fix.
      (!first.reused || passedInWholeRun(trial, "new/new", test)),
  );
}

function ranBeforeCandidate({ cells, pairs }: TrialState, baseline: Observation): boolean {
  const order = [...(pairs[0]?.runs.keys() ?? [])];
  return baseline.reused || order.indexOf(cells["old/old"]) < order.indexOf(cells["new/new"]);
}
