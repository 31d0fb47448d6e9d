import type { Cell } from "../core/cells.ts";
import { type Cause, type Difference, isFailing, type Observation } from "../core/evidence.ts";
import { isExtraCheck, isStep, isWholeUnit, type TestId, WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";
import { stateIn, summaryOf } from "./test-states.ts";

// Code that does not compile, or that fails a lint or type check, does so every time. One repeat confirms that.

/** Undefined unless the test failed in this run for such a reason. */
export function causeIn(run: Observation | undefined, test: TestId): Cause | undefined {
  if (!run?.certain?.size || !isFailing(stateIn(run, test))) return undefined;
  if (run.tests.has(test) || test === WHOLE_COMMAND) return run.certain.get(test);
  return run.certain.get(summaryOf(run).aborted ? WHOLE_COMMAND : wholeUnit(test.unit));
}

/** What passed on the baseline and does not compile with the patch. The crossed cells could add nothing to that. */
export function brokenByCompiler(old: Observation | undefined, now: Observation | undefined): TestId[] {
  if (old === undefined || !now?.certain?.size) return [];
  const isBroken = (test: TestId): boolean => stateIn(old, test) === "pass" && causeIn(now, test) === "compile";
  if (isBroken(WHOLE_COMMAND)) return [WHOLE_COMMAND];
  const broken = [...old.tests.keys()].filter((test) => (isStep(test) || !isExtraCheck(test)) && isBroken(test));
  const named = new Set(broken.filter((test) => !isWholeUnit(test)).map(({ unit }) => unit));
  return broken.filter((test) => !isWholeUnit(test) || !named.has(test.unit));
}

/**
 * The cells that must run once more before a difference is certain, and none once it is. Undefined where it is a
 * matter of chance. A pass proves less than such a failure, so a fix repeats both of its cells.
 */
export function cellsToRepeat(
  { kind, test, passesOn, failsOn, byAbsence }: Difference,
  runsOf: (cell: Cell) => Observation[],
): Cell[] | undefined {
  const certain = runsOf(failsOn).filter((run) => causeIn(run, test) !== undefined);
  if (certain.length === 0) return undefined;
  const contradicts =
    runsOf(failsOn).some((run) => stateIn(run, test) === "pass") ||
    runsOf(passesOn).some((run) => isFailing(stateIn(run, test)));
  if (contradicts) return undefined;
  const passes = runsOf(passesOn).filter((run) => !run.reused && (byAbsence || stateIn(run, test) === "pass"));
  return [...(certain.length < 2 ? [failsOn] : []), ...(passes.length < (kind === "broken" ? 1 : 2) ? [passesOn] : [])];
}
