import type { MetricResult, TestLists, Verdict } from "../core/result.ts";
import type { TestId } from "../core/test-id.ts";
import { confidenceOf } from "../stats/e-value.ts";
import { metricResult } from "./metric.ts";
import { isNewCode } from "./reasons.ts";
import { type Caveats, LAST_RULE, RULES, type RuleInput } from "./rules.ts";
import { listTests } from "./test-lists.ts";
import { summaryOf } from "./test-states.ts";
import { standings, type TrialState, viewOf } from "./trial-state.ts";

export interface Judgement {
  /** The name of the rule that decided. */
  rule: string;
  verdict: Verdict;
  reason: string;
  confidence: number | null;
  newCode: boolean;
  tests: TestLists<TestId>;
  metric: MetricResult | null;
}

/** The verdict of the first rule that holds. */
export function judge(trial: TrialState, caveats: Caveats = {}): Judgement {
  const { runs } = viewOf(trial);
  const [tests, metric, evidence] = [listTests(trial), metricResult(trial), standings(trial)];
  const [executedBefore = 0, executed = 0] = [runs["old/old"], runs["new/new"]].map(
    (run) => run && summaryOf(run).executed,
  );
  const failing = tests.stillFailing.length > 0;
  const input: RuleInput = { trial, caveats, runs, tests, metric, evidence, executedBefore, executed, failing };
  const rule = RULES.find(({ holds }) => holds(input)) ?? LAST_RULE;
  return {
    rule: rule.name,
    verdict: rule.verdict,
    reason: rule.reason(input),
    confidence: rule.restsOn ? confidenceOf(evidence[rule.restsOn].e) : null,
    newCode: rule.name === "test-fixed" && isNewCode(trial, tests.fixed),
    tests,
    metric,
  };
}
