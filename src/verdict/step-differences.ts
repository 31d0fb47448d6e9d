import type { Cell } from "../core/cells.ts";
import { type Difference, isFailing, type TestState } from "../core/evidence.ts";
import { COVERAGE_THRESHOLD } from "../core/steps.ts";
import type { TestId } from "../core/test-id.ts";
import { causeIn } from "./certain.ts";
import { stateIn } from "./test-states.ts";
import type { View } from "./trial-state.ts";

/** A step counts only in the cells that ran it, since a crossed cell leaves out those that it does not need. */
export function stepDifferences({ runs }: View, test: TestId): Difference[] {
  const on = (cell: Cell): TestState | undefined => stateIn(runs[cell], test);
  const broken = (passesOn: Cell, failsOn: Cell): Difference[] =>
    on(passesOn) === "pass" && isFailing(on(failsOn)) ? [{ kind: "broken", test, passesOn, failsOn }] : [];
  if (test === COVERAGE_THRESHOLD) return broken("old/old", "new/new");
  if (isFailing(on("new/new"))) {
    // A check finds fault with the patch's tests as much as with its source.
    const asCheck = causeIn(runs["new/new"], test) ? broken("old/old", "new/new") : [];
    return [...asCheck, ...broken("old/new", "new/new"), ...broken("old/old", "new/old")].slice(0, 1);
  }
  const byAbsence = on("new/new") === undefined;
  if (byAbsence && !runs["new/new"]?.succeeded) return [];
  if (isFailing(on("new/old")))
    return [{ kind: "edited", test, passesOn: "new/new", failsOn: "new/old", ...(byAbsence && { byAbsence }) }];
  return !byAbsence && isFailing(on("old/new"))
    ? [{ kind: "fixed", test, passesOn: "new/new", failsOn: "old/new" }]
    : [];
}
