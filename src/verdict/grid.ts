import { type Cell, mapCells } from "../core/cells.ts";
import { isFailing } from "../core/evidence.ts";
import type { CellSummary } from "../core/result.ts";
import { isInScope } from "../core/run-scope.ts";
import { isStep, isWholeUnit } from "../core/test-id.ts";
import { isGreen, summaryOf } from "./test-states.ts";
import { runsOf, type TrialState, viewOf } from "./trial-state.ts";

/** Each cell's runs and tests, counted. */
export function gridOf(trial: TrialState): Record<Cell, CellSummary> {
  const view = viewOf(trial);
  return mapCells((cell) => {
    const runs = runsOf(trial, cell);
    const shown = view.runs[cell];
    const twin = shown?.scope && view.runs[cell === "old/new" ? "old/old" : "new/new"];
    const tests = { pass: 0, fail: 0, skip: 0 };
    for (const run of [shown, twin]) {
      for (const [test, state] of run?.tests ?? []) {
        const counts = !shown?.scope || isInScope(test, shown.scope) === (run === shown);
        if (counts && !isStep(test) && (!isWholeUnit(test) || isFailing(state)))
          tests[isFailing(state) ? "fail" : state === "pass" ? "pass" : "skip"]++;
      }
    }
    return {
      runs: runs.length,
      passed: runs.filter(isGreen).length,
      timedOut: runs.filter((run) => run.timedOut).length,
      reused: runs.some((run) => run.reused),
      tests: shown && !summaryOf(shown).aborted && summaryOf(twin || shown).units.size > 0 ? tests : null,
    };
  });
}
