import {
  fileOfTest,
  isAside,
  isFailing,
  isWholeFile,
  type Observation,
  type TestState,
  testId,
  WHOLE_COMMAND,
} from "../core/evidence.ts";

export interface RunSummary {
  /** Held-out checks included. */
  failing: string[];
  /** The files that reported anything. */
  files: Set<string>;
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
  summary = { failing: [], files: new Set(), executed: 0, explained: false, aborted: false };
  for (const [test, state] of run.tests) {
    const file = fileOfTest(test);
    if (isFailing(state)) summary.failing.push(test);
    if (isAside(file)) continue;
    summary.files.add(file);
    summary.explained ||= isFailing(state);
    if (state !== "skip" && !isWholeFile(test)) summary.executed++;
  }
  summary.aborted = !run.succeeded && summary.files.size === 0 && run.startFailure !== "no-tests";
  summaries.set(run, summary);
  return summary;
}

/** Undefined where the run says nothing of the test. */
export function stateIn(run: Observation | undefined, test: string): TestState | undefined {
  if (run === undefined) return undefined;
  const summary = summaryOf(run);
  if (test === WHOLE_COMMAND)
    return run.scope || (summary.explained && !run.succeeded) ? undefined : run.succeeded ? "pass" : "fail";
  if (run.scope && !run.scope.has(fileOfTest(test))) return undefined;
  const reported = run.tests.get(test);
  if (reported !== undefined) return reported;
  const file = fileOfTest(test);
  if (summary.aborted || isFailing(run.tests.get(testId(file, "")))) return "error";
  return isWholeFile(test) && summary.files.has(file) ? "pass" : "not-run";
}

/** The tests that failed in a whole run, the command itself among them if none explains its exit code. */
export function failuresIn(run: Observation): string[] {
  return stateIn(run, WHOLE_COMMAND) === "fail" ? [WHOLE_COMMAND, ...summaryOf(run).failing] : summaryOf(run).failing;
}

export function isGreen(run: Observation): boolean {
  const { failing, aborted } = summaryOf(run);
  return failing.length === 0 && (run.scope ? !aborted : run.succeeded);
}
