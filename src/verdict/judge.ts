import { fileOfTest, isFailing, type Observation, testId, WHOLE_COMMAND } from "../core/evidence.ts";
import type { MetricResult, TestLists, Verdict } from "../core/result.ts";
import { count } from "../core/words.ts";
import { confidenceOf } from "../stats/e-value.ts";
import { metricResult } from "./metric.ts";
import type { Standing } from "./tallies.ts";
import { listTests } from "./test-lists.ts";
import { isGreen, stateIn, summaryOf } from "./test-states.ts";
import { runsOf, standings, type TrialState, uncrossedTests, viewOf, wholeRunsOf } from "./trial-state.ts";

export interface Judgement {
  verdict: Verdict;
  reason: string;
  confidence: number | null;
  newCode: boolean;
  tests: TestLists<string>;
  metric: MetricResult | null;
}

/** What is known to weaken a trial, apart from its runs. */
export interface Caveats {
  /** The runs may not have met the patch at all. */
  mayMissChange?: boolean;
  /** The settings that judged the patch came with it. */
  ownExaminer?: string;
  /** The command goes on after its test runner, but only if that succeeds. */
  hasLaterSteps?: boolean;
}

/** The verdict table: the first row that holds. */
export function judge(trial: TrialState, doubts: Caveats = {}): Judgement {
  const { broken, edited, fixed, better, worse } = standings(trial);
  const tests = listTests(trial);
  const metric = metricResult(trial);
  const rule = (verdict: Verdict, reason: string, by?: Standing, newCode = false): Judgement => ({
    verdict,
    reason,
    confidence: by ? confidenceOf(by.e) : null,
    newCode,
    tests,
    metric,
  });
  const { runs } = viewOf(trial);
  const [before = 0, executed = 0] = [runs["old/old"], runs["new/new"]].map((run) =>
    run ? summaryOf(run).executed : 0,
  );
  const failing = tests.stillFailing.length > 0;

  if (uncrossedTests(trial).length > 0)
    return rule("inconclusive", "a changed file that was taken for source holds tests, so the trial must start again");
  if (tests.broken.length > 0) {
    const fate = tests.broken.some((test) => isFailing(stateIn(runs["new/new"], test))) ? "fail|s" : "no longer run|s";
    return rule("regressed", say(tests.broken, `pass|es without this patch and ${fate} with it`), broken);
  }
  if (metric?.outcome === "worse") return rule("regressed", `${metric.name} is worse with this patch`, worse);
  if (tests.edited.length > 0)
    return rule(
      "review",
      `${say(tests.edited, "stop|s failing by being edited, skipped or removed")}: check that change`,
      edited,
    );
  if (before > 0 && executed === 0 && !failing)
    return rule("review", `the baseline runs ${count(before, "test")}, and with this patch none is seen to run`);
  if ([broken, edited, fixed].some(({ open }) => open.length > 0)) {
    return rule("inconclusive", "the two sides differ, but not yet beyond chance: run the trial again to add evidence");
  }
  if (
    runsOf(trial, "old/old").every(
      ({ startFailure }) => startFailure === "could-not-start" || startFailure === "setup-failed",
    )
  ) {
    return rule(
      "inconclusive",
      `the tests cannot start on the baseline, so none is proven fixed; they ${failing ? "fail with this patch too" : "pass with this patch"}`,
    );
  }
  const setAside = [...tests.flaky, ...tests.knownFailing].filter(
    (test) => executed === 0 || test !== WHOLE_COMMAND,
  ).length;
  if (!failing && tests.fixed.length === 0 && setAside >= Math.max(1, executed)) {
    return rule(
      "inconclusive",
      executed === 0
        ? "the command is flaky: it both passed and failed on the same code"
        : "every test is flaky or known to fail",
    );
  }
  if (failing && tests.fixed.length > 0)
    return rule(
      "partial",
      `${say(tests.fixed, "is|are fixed")}, but ${say(tests.stillFailing, "still fail|s")}`,
      fixed,
    );
  if (failing) return rule("failing", failingReason(trial, tests.stillFailing));
  if (doubts.ownExaminer)
    return rule(
      "review",
      `the tests pass, but by the patch's own ${doubts.ownExaminer} setting: check it, and commit it`,
    );
  if (doubts.hasLaterSteps && tests.knownFailing.length > 0 && !runs["new/new"]?.succeeded) {
    return rule(
      "inconclusive",
      "a test that is known to fail stops the command before its later steps: run those in a trial of their own",
    );
  }
  if (metric?.outcome === "unknown" && metric.baseline && metric.candidate) {
    return rule(
      "inconclusive",
      `${metric.name} differs, but not yet beyond chance: run the trial again to add evidence`,
    );
  }
  if (tests.fixed.length > 0) {
    const newCode = tests.fixed.every((test) => lacksImport(runs["old/new"], test));
    return rule("improved", improvedReason(trial, tests.fixed, newCode), fixed, newCode);
  }
  if (metric?.outcome === "better")
    return rule("improved", `${metric.name} is better with this patch, and the tests pass`, better);
  if (metric?.outcome === "unknown") return rule("inconclusive", `${metric.name} was not measured on both sides`);
  if (doubts.mayMissChange)
    return rule("inconclusive", "both sides pass, but the tests may not have run the changed code");
  const subject =
    executed === 0
      ? "the command passes with and without this patch"
      : "the tests pass, and none tells the two sides apart";
  return rule(
    "unchanged",
    `${subject}${metric ? `, with no real change in ${metric.name}` : ""} (${count(trial.pairs.length, "pair")})`,
  );
}

/** "fail|s" is "fails" for one test and "fail" for several; "is|are" gives both forms whole. */
function say(tests: readonly string[], predicate: string): string {
  const one = tests.length === 1;
  const subject = one && tests[0] === WHOLE_COMMAND ? "the command" : count(tests.length, "test");
  return `${subject} ${predicate.replace("is|are", one ? "is" : "are").replace(/\|(\w+)/g, one ? "$1" : "")}`;
}

/** The fault may be the test's own, its file's or the whole run's. */
function lacksImport(run: Observation | undefined, test: string): boolean {
  return [test, testId(fileOfTest(test), ""), WHOLE_COMMAND].some((id) => run?.missingImport?.has(id));
}

function improvedReason(trial: TrialState, fixed: string[], newCode: boolean): string {
  if (newCode)
    return `new code: ${say(fixed, "pass|es with this patch, and without it lack|s something that it adds")}`;
  const runs = runsOf(trial, "new/new");
  const failures = runs.filter((run) => !isGreen(run) && fixed.some((test) => isFailing(stateIn(run, test)))).length;
  if (failures === 0) return say(fixed, "fail|s without this patch and pass|es with it");
  return `${say(fixed, "fail|s less often with this patch")}, but still failed in ${failures} of ${runs.length} runs`;
}

function failingReason(trial: TrialState, failing: string[]): string {
  const runs = wholeRunsOf(trial, "new/new");
  if (runs.every(({ startFailure }) => startFailure === "no-tests")) return "with this patch the command runs no test";
  return `${say(failing, runs.every(({ timedOut }) => timedOut) ? "time|s out" : "fail|s")} with this patch, and nothing is fixed`;
}
