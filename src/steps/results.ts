import { relative } from "node:path";
import type { Cause, Observation, TestState } from "../core/evidence.ts";
import { isFailing } from "../core/evidence.ts";
import { COVERAGE_THRESHOLD, isCheck, stepId } from "../core/steps.ts";
import { type TestId, WHOLE_COMMAND } from "../core/test-id.ts";
import type { StepResult } from "./history.ts";
import type { Started, StepLog } from "./run-files.ts";
import { leavesOf, type StepPlan } from "./step.ts";

/** From here on an exit code says that a program could not start, or was killed. */
const NOT_ITS_OWN = 126;

/** The starts that did their own work: a call counts only if none of its scripts was logged. */
function workIn({ started }: StepLog): Started[] {
  const steps = [...new Set(started.map(({ step }) => step))];
  return started.filter(({ step: { inner } }) => inner === undefined || !steps.some((step) => inner.has(step)));
}

export function failuresIn(log: StepLog): Started[] {
  return workIn(log).filter(({ step, exitCode }) => !step.isOptional && exitCode !== undefined && exitCode !== 0);
}

/** The exit code that the command would have had without its checks, and if it had stopped at its first failed test. */
export function exitCodeOfTests(log: StepLog, exitCode: number | null): number | null {
  const failures = failuresIn(log);
  const ofTests = failures.find(({ step }) => step.kind === "test")?.exitCode;
  if (exitCode === null || failures.some((each) => stops(each.step, each.exitCode))) return exitCode;
  if (log.omitted.length > 0) return ofTests ?? 0;
  // The command goes on after its steps fail, so a call that fails has a reason of its own.
  const ofCall = log.started.find((each) => each.step.inner && each.exitCode && !failures.includes(each))?.exitCode;
  return exitCode || (ofTests ?? ofCall ?? 0);
}

function stops({ kind, completeAt }: Started["step"], exitCode: number | undefined): boolean {
  return !isCheck(kind) && kind !== "test" && exitCode !== completeAt;
}

/** `start` is the command's own folder, and `mask` takes secrets out of a name. */
export function resultsIn(
  log: StepLog,
  start: string,
  timedOut: boolean,
  mask: (text: string) => string,
): StepResult[] {
  // Otherwise a step with no end has left its shell by `exit`, and the shell's exit code speaks for it.
  const ended = workIn(log).filter(({ exitCode }) => exitCode !== undefined || timedOut);
  return ended.map(({ step, key, folder, exitCode }) => {
    const place = relative(start, folder);
    const name = mask(place === "" ? step.name : `${step.name} (${place})`);
    const id = step.kind === "coverage" ? COVERAGE_THRESHOLD : stepId(name);
    return { step, key, name, id, exitCode, passed: exitCode === 0 };
  });
}

/** Adds the steps to what a run showed of its tests. */
export function withSteps(run: Observation, plan: StepPlan, log: StepLog, ran: readonly StepResult[]): Observation {
  const testSteps = ran.filter(({ step }) => step.kind === "test");
  const someTestFails = [...run.tests].some(([{ kind }, state]) => kind !== "step" && isFailing(state));
  // A step that reports no test stands for its own, where the exit code alone could not tell it from another.
  const isExplained = someTestFails && !testSteps.some(({ step, passed }) => step.hasProbe && !passed);
  const hasSeveral = new Set(testSteps.map(({ name }) => name)).size > 1 || plannedTests(plan) > 1;
  const isJudged = ({ step, passed }: StepResult): boolean => {
    // Housekeeping has no name worth giving, so the command fails in its place.
    if (step.isOptional || (step.isMinor && step.kind === "other")) return false;
    // An unknown step may count on the whole suite's having run.
    if (run.scope && (step.kind === "other" || step.kind === "test")) return false;
    if (step.kind === "coverage") return testSteps.every((each) => each.passed);
    return step.kind !== "test" || (hasSeveral && !step.hasProbe && (passed || !isExplained));
  };

  const tests = new Map<TestId, TestState>(run.tests);
  const certain = new Map<TestId, Cause>(run.certain);
  for (const result of ran) {
    const { id, step, passed, exitCode = NOT_ITS_OWN } = result;
    if (!isJudged(result) || tests.get(id) === "fail") continue;
    tests.set(id, passed ? "pass" : "fail");
    if (passed || exitCode >= NOT_ITS_OWN) continue;
    if (step.kind === "lint" || step.kind === "types") certain.set(id, "check");
    else if (step.kind === "build") certain.set(id, stops(step, exitCode) ? "compile" : "check");
    else if (certain.has(WHOLE_COMMAND)) certain.set(id, "compile");
  }

  const failed = ran.filter(({ step, passed }) => !passed && !step.isOptional);
  const stopped = failuresIn(log).find(({ step, exitCode }) => stops(step, exitCode));
  const isRest = ({ step }: StepResult): boolean => (plannedTests(plan) > 0 ? step.kind === "test" : !step.isMinor);
  const hasResult = run.tests.size > 0 || run.scope !== undefined || ran.some((each) => isRest(each) && each.passed);
  // The command as a whole then stands for all that its failed steps leave unexplained.
  const areAllJudged =
    failed.length > 0 &&
    failed.every((each) => isJudged(each) || each.step.kind === "coverage") &&
    (run.succeeded || failed.some(({ step, exitCode }) => step.kind === "test" || stops(step, exitCode)));
  const succeeded = areAllJudged ? hasResult && !run.timedOut && !(stopped && testSteps.length === 0) : run.succeeded;
  const causes = failed.map(({ id }) => certain.get(id));
  if (!succeeded && areAllJudged && !causes.includes(undefined))
    certain.set(WHOLE_COMMAND, causes.includes("compile") ? "compile" : "check");
  const stepsLeft =
    log.omitted.some(({ isMinor }) => !isMinor) ||
    failed.some(({ step }) => step.hidesSteps) ||
    leavesOf(plan.steps).some(({ id, isMinor, isSpare }) => id > (stopped?.step.id ?? id) && !isMinor && !isSpare);
  return { ...run, tests, certain, succeeded, stepsLeft };
}

function plannedTests({ steps }: StepPlan): number {
  return leavesOf(steps).filter(({ kind, isSpare }) => kind === "test" && !isSpare).length;
}
