import { isFailing, type Observation, type TestState } from "../core/evidence.ts";
import { isInScope } from "../core/run-scope.ts";
import { COVERAGE_THRESHOLD } from "../core/steps.ts";
import { isExtraCheck, isStep, isWholeUnit, type TestId, WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";

export interface RunSummary {
  /** Held-out checks included. */
  failing: TestId[];
  /** The units that reported anything. */
  units: Set<string>;
  /** How many of the command's own tests passed or failed. */
  executed: number;
  /** One of the command's own tests accounts for a failing exit code. */
  explained: boolean;
  /** It failed before any test could report, as on a compile error. */
  aborted: boolean;
}

const summaries = new WeakMap<Observation, RunSummary>();

export function summaryOf(run: Observation): RunSummary {
  let summary = summaries.get(run);
  if (summary !== undefined) return summary;
  summary = { failing: [], units: new Set(), executed: 0, explained: false, aborted: false };
  for (const [test, state] of run.tests) {
    if (isFailing(state)) summary.failing.push(test);
    if (isExtraCheck(test)) continue;
    summary.units.add(test.unit);
    summary.explained ||= isFailing(state);
    if (state !== "skip" && !isWholeUnit(test)) summary.executed++;
  }
  summary.aborted = !run.succeeded && summary.units.size === 0 && run.startFailure !== "no-tests";
  summaries.set(run, summary);
  return summary;
}

/** Undefined where the run says nothing of the test. */
export function stateIn(run: Observation | undefined, test: TestId): TestState | undefined {
  if (run === undefined) return undefined;
  const summary = summaryOf(run);
  if (test === WHOLE_COMMAND)
    return run.scope || (summary.explained && !run.succeeded) ? undefined : run.succeeded ? "pass" : "fail";
  // A threshold shows itself only when it is not met.
  if (isStep(test))
    return run.tests.get(test) ?? (test === COVERAGE_THRESHOLD && !run.scope && run.succeeded ? "pass" : undefined);
  if (!isInScope(test, run.scope)) return undefined;
  const reported = run.tests.get(test);
  if (reported !== undefined) return reported;
  if (summary.aborted || isFailing(run.tests.get(wholeUnit(test.unit)))) return "error";
  return isWholeUnit(test) && summary.units.has(test.unit) ? "pass" : "not-run";
}

/** The tests that failed in a whole run, the command itself among them if none explains its exit code. */
export function failuresIn(run: Observation): TestId[] {
  return stateIn(run, WHOLE_COMMAND) === "fail" ? [WHOLE_COMMAND, ...summaryOf(run).failing] : summaryOf(run).failing;
}

export function isGreen(run: Observation): boolean {
  const { failing, aborted } = summaryOf(run);
  return failing.length === 0 && (run.scope ? !aborted : run.succeeded);
}
