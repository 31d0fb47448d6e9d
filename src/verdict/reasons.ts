import { isFailing, type Observation } from "../core/evidence.ts";
import { isStep, type TestId, WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";
import { count } from "../core/words.ts";
import { isGreen, stateIn } from "./test-states.ts";
import { runsOf, type TrialState, viewOf, wholeRunsOf } from "./trial-state.ts";

/** In the predicate, "fail|s" is "fails" for one test and "fail" for several; "is|are" gives both forms whole. */
export function sentenceAbout(tests: readonly TestId[], predicate: string): string {
  const one = tests.length === 1;
  const subject = one && tests[0] === WHOLE_COMMAND ? "the command" : count(tests.length, nounFor(tests));
  return `${subject} ${predicate.replace("is|are", one ? "is" : "are").replace(/\|(\w+)/g, one ? "$1" : "")}`;
}

function nounFor(tests: readonly TestId[]): string {
  return !tests.some(isStep) ? "test" : tests.every(isStep) ? "step" : "check";
}

/** The old source fails each of these tests, or its unit or the whole run, only for want of what the patch adds. */
export function isNewCode(trial: TrialState, fixed: readonly TestId[]): boolean {
  const missing = viewOf(trial).runs["old/new"]?.missingImport;
  return fixed.every((test) => [test, wholeUnit(test.unit), WHOLE_COMMAND].some((id) => missing?.has(id)));
}

export function improvedReason(trial: TrialState, fixed: readonly TestId[]): string {
  if (isNewCode(trial, fixed))
    return `new code: ${sentenceAbout(fixed, "pass|es with this patch, and without it lack|s something that it adds")}`;
  const runs = runsOf(trial, "new/new");
  const failures = runs.filter((run) => !isGreen(run) && fixed.some((test) => isFailing(stateIn(run, test)))).length;
  if (failures === 0) return sentenceAbout(fixed, "fail|s without this patch and pass|es with it");
  return `${sentenceAbout(fixed, "fail|s less often with this patch")}, but still failed in ${failures} of ${runs.length} runs`;
}

export function failingReason(trial: TrialState, failing: readonly TestId[]): string {
  const runs = wholeRunsOf(trial, "new/new");
  if (runs.every(({ startFailure }) => startFailure === "no-tests")) return "with this patch the command runs no test";
  return `${sentenceAbout(failing, fateOf(runs))} with this patch, and nothing is fixed`;
}

export function alreadyFailingReason(trial: TrialState, failing: readonly TestId[]): string {
  const fate = fateOf([...wholeRunsOf(trial, "old/old"), ...wholeRunsOf(trial, "new/new")]);
  return `${nothingNew(trial, failing)}: ${sentenceAbout(failing, fate)} both with and without this patch, and nothing is fixed`;
}

/** An old failure can hide a new one, behind the same exit code or in a step that it keeps from running. */
export function nothingNew(trial: TrialState, failing: readonly TestId[]): string {
  const mayHide = failing.some((test) => test === WHOLE_COMMAND || isStep(test));
  return mayHide || viewOf(trial).runs["new/new"]?.stepsLeft ? "nothing new is seen to break" : "nothing new broke";
}

function fateOf(runs: readonly Observation[]): string {
  return runs.every(({ timedOut }) => timedOut) ? "time|s out" : "fail|s";
}
