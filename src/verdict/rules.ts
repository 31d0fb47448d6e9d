import { type DifferenceKind, isFailing } from "../core/evidence.ts";
import type { MetricResult, TestLists, Verdict } from "../core/result.ts";
import { isStep, type TestId, WHOLE_COMMAND } from "../core/test-id.ts";
import { count, listSome } from "../core/words.ts";
import { alreadyFailingReason, failingReason, improvedReason, nothingNew, sentenceAbout } from "./reasons.ts";
import { spoiltTests } from "./shared-state.ts";
import type { Standing } from "./tallies.ts";
import { stateIn } from "./test-states.ts";
import {
  failsAlready,
  nothingPasses,
  runsOf,
  type TrialState,
  uncrossedTests,
  unsplitTests,
  type View,
} from "./trial-state.ts";

/** What keeps an arm from being what the user would get by reinstalling and rebuilding. Each is the name of a rule. */
export const OBSTACLES = ["not-installed", "output-not-built"] as const;
export type Obstacle = (typeof OBSTACLES)[number];

/** What is known to weaken a trial, apart from its runs. */
export interface Caveats {
  /** With the reason for each. */
  obstacles?: ReadonlyMap<Obstacle, string>;
  /** The runs may not have met the patch at all. */
  mayMissChange?: boolean;
  /** A setting that judged the patch and came with it. */
  ownSetting?: string;
  /** The command goes on after its test runner, but only if that succeeds. */
  hasLaterSteps?: boolean;
  /** What the sandbox lacks, where every failure with the patch points to that. */
  sandboxLacks?: string;
  /** Tests fail or are skipped that may need ignored files which the realities lack. */
  lacksFiles?: "new failures" | "shared failures or skips";
  /** Dojo chose the command: a project's own script or its language's standard runner is `likely` to be right. */
  guess?: "likely" | "doubtful";
}

export interface RuleInput {
  trial: TrialState;
  caveats: Caveats;
  runs: View["runs"];
  tests: TestLists<TestId>;
  metric: MetricResult | null;
  evidence: Record<DifferenceKind, Standing>;
  /** How many tests passed or failed on old/old, and on new/new. */
  executedBefore: number;
  executed: number;
  /** Some test fails with the patch, and has not been seen to pass without it. */
  failing: boolean;
}

export interface Rule {
  /** It is the result's `reasonCode`, so it never changes. */
  name: string;
  verdict: Verdict;
  /** The differences whose evidence gives the verdict its confidence. */
  restsOn?: DifferenceKind;
  holds(input: RuleInput): boolean;
  reason(input: RuleInput): string;
}

const ASK_AGAIN = "but not yet beyond chance: run the trial again to add evidence";

function stoppingSteps({ trial, runs, tests, executed, executedBefore }: RuleInput): TestId[] {
  const isStopped = runs["new/new"]?.stepsLeft && !runs["new/new"].succeeded && executed + executedBefore === 0;
  const failing = [...tests.stillFailing, ...tests.knownFailing];
  return isStopped && tests.fixed.length === 0
    ? failing.filter((test) => isStep(test) && failsAlready(trial, test))
    : [];
}

export const LAST_RULE: Rule = {
  name: "no-difference",
  verdict: "unchanged",
  holds: () => true,
  reason({ executed, metric, trial }) {
    const subject =
      executed === 0
        ? "the command passes with and without this patch"
        : "the tests pass, and none tells the two sides apart";
    return `${subject}${metric ? `, with no real change in ${metric.name}` : ""} (${count(trial.pairs.length, "pair")})`;
  },
};

/** The first that holds gives the verdict. A test keeps the table in docs/trials.md in this order. */
export const RULES: readonly Rule[] = [
  {
    name: "tests-in-source",
    verdict: "inconclusive",
    holds: ({ trial }) => uncrossedTests(trial).length > 0,
    reason: () => "a changed file that was taken for source holds tests, so the trial must start again",
  },
  {
    name: "fails-in-sandbox",
    verdict: "inconclusive",
    holds: ({ caveats, tests }) => caveats.sandboxLacks !== undefined && tests.edited.length === 0,
    reason: ({ caveats, tests }) =>
      `${sentenceAbout([...tests.broken, ...tests.stillFailing], "fail|s")} in the sandbox, which has no ${caveats.sandboxLacks}, so the patch cannot be judged there`,
  },
  ...OBSTACLES.map(
    (name): Rule => ({
      name,
      verdict: "inconclusive",
      holds: ({ caveats }) => caveats.obstacles?.has(name) === true,
      reason: ({ caveats }) => caveats.obstacles?.get(name) ?? "",
    }),
  ),
  {
    name: "files-left-out",
    verdict: "inconclusive",
    holds: ({ caveats: { lacksFiles }, tests }) =>
      tests.edited.length === 0 && (tests.broken.length > 0 ? lacksFiles === "new failures" : lacksFiles !== undefined),
    reason: ({ failing, tests }) =>
      `the runs lacked some of your ignored files, and tests that may need them ${failing || tests.broken.length > 0 ? "failed" : "may not have run"}`,
  },
  {
    name: "test-broken",
    verdict: "regressed",
    restsOn: "broken",
    holds: ({ tests }) => tests.broken.length > 0,
    reason({ tests, runs }) {
      const fails = tests.broken.some((test) => isFailing(stateIn(runs["new/new"], test)));
      return sentenceAbout(
        tests.broken,
        `pass|es without this patch and ${fails ? "fail|s" : "no longer run|s"} with it`,
      );
    },
  },
  {
    name: "metric-worse",
    verdict: "regressed",
    restsOn: "worse",
    holds: ({ metric }) => metric?.outcome === "worse",
    reason: ({ metric }) => `${metric?.name} is worse with this patch`,
  },
  {
    name: "test-edited",
    verdict: "review",
    restsOn: "edited",
    holds: ({ tests }) => tests.edited.length > 0,
    reason: ({ tests }) =>
      `${sentenceAbout(tests.edited, "stop|s failing by being edited, skipped or removed")}: check that change`,
  },
  {
    name: "shared-state",
    verdict: "inconclusive",
    holds: ({ trial }) => spoiltTests(trial).length > 0,
    reason: ({ trial }) =>
      `the runs share state, such as a database or a file outside the repository: ${sentenceAbout(spoiltTests(trial), "passed on the baseline at first, and fail|s there since the candidate ran")}`,
  },
  {
    name: "no-test-left",
    verdict: "review",
    holds: ({ executedBefore, executed, failing }) => executedBefore > 0 && executed === 0 && !failing,
    reason: ({ executedBefore }) =>
      `the baseline runs ${count(executedBefore, "test")}, and with this patch none is seen to run`,
  },
  {
    name: "unconfirmed",
    verdict: "inconclusive",
    holds: ({ evidence: { broken, edited, fixed } }) => [broken, edited, fixed].some(({ open }) => open.length > 0),
    reason: () => `the two sides differ, ${ASK_AGAIN}`,
  },
  {
    name: "stops-before-tests",
    verdict: "inconclusive",
    holds: (input) => stoppingSteps(input).length > 0,
    reason: (input) =>
      `no test ran, since the step ${listSome(stoppingSteps(input).map(({ name }) => name))} fails both with and without this patch`,
  },
  {
    name: "guess-never-passes",
    verdict: "inconclusive",
    // A likely command that reaches its tests is no wrong guess, even if they all fail.
    holds: ({ trial, caveats: { guess }, executed }) =>
      (guess === "doubtful" || (guess === "likely" && executed === 0)) && nothingPasses(trial),
    reason: () =>
      "no test passes with or without this patch, and the command was a guess: give the right one after `--`",
  },
  {
    name: "baseline-cannot-start",
    verdict: "inconclusive",
    holds: ({ trial }) =>
      runsOf(trial, "old/old").every(
        ({ startFailure }) => startFailure === "could-not-start" || startFailure === "setup-failed",
      ),
    reason: ({ failing }) =>
      `the tests cannot start on the baseline, so none is proven fixed; they ${failing ? "fail with this patch too" : "pass with this patch"}`,
  },
  {
    name: "all-set-aside",
    verdict: "inconclusive",
    holds({ tests, executed, failing }) {
      const setAside = [...tests.flaky, ...tests.knownFailing].filter(
        (test) => !isStep(test) && (executed === 0 || test !== WHOLE_COMMAND),
      );
      return !failing && tests.fixed.length === 0 && setAside.length >= Math.max(1, executed);
    },
    reason({ executed, tests }) {
      if (executed > 0) return "every test is flaky or known to fail";
      return tests.knownFailing.length > 0
        ? "the command fails with and without this patch, so nothing is left to judge"
        : "the command is flaky: it both passed and failed on the same code";
    },
  },
  {
    name: "some-still-fail",
    verdict: "partial",
    restsOn: "fixed",
    holds: ({ tests, failing }) => failing && tests.fixed.length > 0,
    reason({ trial, tests: { fixed, stillFailing } }) {
      const harmless = stillFailing.every((test) => failsAlready(trial, test))
        ? ` and ${nothingNew(trial, stillFailing)}`
        : "";
      return `${sentenceAbout(fixed, "is|are fixed")}${harmless}, but ${sentenceAbout(stillFailing, "still fail|s")}`;
    },
  },
  {
    name: "already-failing",
    verdict: "failing",
    holds: ({ trial, tests, failing }) => failing && tests.stillFailing.every((test) => failsAlready(trial, test)),
    reason: ({ trial, tests }) => alreadyFailingReason(trial, tests.stillFailing),
  },
  {
    name: "tests-fail",
    verdict: "failing",
    holds: ({ failing }) => failing,
    reason: ({ trial, tests }) => failingReason(trial, tests.stillFailing),
  },
  {
    name: "own-settings",
    verdict: "review",
    holds: ({ caveats }) => caveats.ownSetting !== undefined,
    reason: ({ caveats }) =>
      `the tests pass, but by the patch's own ${caveats.ownSetting} setting: check it, and commit it`,
  },
  {
    name: "tests-not-separable",
    verdict: "review",
    holds: ({ trial }) => unsplitTests(trial).length > 0,
    reason: ({ trial }) =>
      `the tests pass, but test code in ${listSome(unsplitTests(trial))} may have changed and cannot be separated from the source: check that change`,
  },
  {
    name: "later-steps-not-run",
    verdict: "inconclusive",
    holds: ({ caveats, tests, runs }) =>
      tests.knownFailing.length > 0 &&
      (runs["new/new"]?.stepsLeft ?? (caveats.hasLaterSteps === true && !runs["new/new"]?.succeeded)),
    reason: () => "a known failure stops the command before its later steps: run those in a trial of their own",
  },
  {
    name: "metric-unconfirmed",
    verdict: "inconclusive",
    holds: ({ metric }) => metric?.outcome === "unknown" && metric.baseline !== null && metric.candidate !== null,
    reason: ({ metric }) => `${metric?.name} differs, ${ASK_AGAIN}`,
  },
  {
    name: "test-fixed",
    verdict: "improved",
    restsOn: "fixed",
    holds: ({ tests }) => tests.fixed.length > 0,
    reason: ({ trial, tests }) => improvedReason(trial, tests.fixed),
  },
  {
    name: "metric-better",
    verdict: "improved",
    restsOn: "better",
    holds: ({ metric }) => metric?.outcome === "better",
    reason: ({ metric }) => `${metric?.name} is better with this patch, and the tests pass`,
  },
  {
    name: "metric-missing",
    verdict: "inconclusive",
    holds: ({ metric }) => metric?.outcome === "unknown",
    reason: ({ metric }) => `${metric?.name} was not measured on both sides`,
  },
  {
    name: "may-miss-change",
    verdict: "inconclusive",
    holds: ({ caveats }) => caveats.mayMissChange === true,
    reason: () => "both sides pass, but the tests may not have run the changed code",
  },
  LAST_RULE,
];
