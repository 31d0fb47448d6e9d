import { describeSweep } from "../core/chaos.ts";
import { CHECK_AGAINST, type Score, type Scores } from "../core/contest.ts";
import { shortDigest } from "../core/digest.ts";
import type { Evidence, TrialDigest } from "../core/records.ts";
import type { TestName, TrialResult } from "../core/result.ts";
import type { TestId } from "../core/test-id.ts";
import { listSome } from "../core/words.ts";
import { commandLine } from "../shell/quote.ts";
import { missesToRuleOut } from "../stats/e-value.ts";
import { describeScores } from "../verdict/contest-scores.ts";

const LEAST_RUNS_TO_REFUTE = 5;
const UNCONFIRMED = "the difference is not yet beyond chance";
const MOST_TESTS_NAMED = 10;
const LONGEST_NAME = 200;

export interface Weighing extends Pick<Evidence, "outcome" | "reason"> {
  /** So many more pairs that go the same way would settle it. */
  morePairs?: number;
  /** What speaks against the lesson, whether or not it is yet enough. */
  objection?: Objection;
}

export interface Objection {
  /** The command that did not do as the lesson says. */
  against: "avoid" | "prefer";
  reason: string;
}

/** What is known of the lesson before this trial. */
export interface PriorEvidence {
  earlier: readonly TrialDigest[];
  /** It has been proven or promoted here, or by someone trusted. */
  wasProven: boolean;
  /** Or by anyone at all. */
  wasClaimedProven: boolean;
  /** An agent chose the check, and neither a person nor the `checks` setting has accepted it. */
  doubtfulCheck: boolean;
}

/** What the trials of one attempt, oldest first, say of a lesson. */
export function weigh(results: readonly [TrialResult, ...TrialResult[]], prior: PriorEvidence): Weighing {
  const latest = results.at(-1) ?? results[0];
  const scores = sumScores(results.map(scoresIn));
  const obstacle = obstacleToProof(latest, scores, prior);
  // Or a confidence would seem to come from a single run.
  const isCarried = results[0].notices.some(({ code }) => code === "evidence-carried");
  const summary = latest.contest
    ? `${describeScores(scores)}${isCarried ? ", and earlier runs count too" : ""}`
    : latest.reason;
  if (obstacle === undefined) return { outcome: "proven", reason: summary };

  const objection = objectionTo(latest, scores, prior);
  if (objection === undefined)
    return { outcome: "unproven", reason: obstacle, morePairs: obstacle === UNCONFIRMED ? 1 : 0 };
  const { reason, runsShort } = objection;
  return runsShort <= 0
    ? { outcome: "refuted", reason, objection }
    : { outcome: "unproven", reason: obstacle, objection, morePairs: runsShort };
}

function obstacleToProof(result: TrialResult, scores: Scores, prior: PriorEvidence): string | undefined {
  const { contest, verdict, tests, newCode } = result;
  const { avoid, nothing, prefer } = scores;
  const isFixed = (test: TestId): boolean => tests.fixed.some(({ name }) => name === test.name);
  const named = namedFixes(result);
  if (result.storm && verdict === "inconclusive") return result.reason;
  if (contest) {
    if (named.length === 0 && prefer.failed > 0) return `prefer failed ${prefer.failed} of ${prefer.runs} runs`;
    const rewrote = result.scores?.prefer.rewrote;
    if (rewrote)
      return `prefer rewrites ${listSome(rewrote.map((path) => path.slice(0, LONGEST_NAME)))}, and a command that changes tracked files or snapshots can pass by changing what is expected`;
    if (nothing.failed < nothing.runs)
      return "the check passes after doing nothing, so it does not show that prefer helps";
    if (avoid.runs > 0 && avoid.failed === 0) return `avoid did not fail${contest.check ? " the check" : ""}`;
    if (contest.check === null && named.length === 0)
      return "no named test is fixed, and exit 0 alone proves nothing: add a --check that only prefer can pass";
    // Under faults that go by chance, avoid is meant to fail only sometimes.
    const goesByChance = result.chaos?.faults.some(({ probability }) => probability !== undefined);
    const flakiness = prior.wasProven || goesByChance ? undefined : flakinessIn(result, scores, prior.earlier);
    if (flakiness) return flakiness;
    const against = [CHECK_AGAINST.nothing, ...(contest.avoid === null ? [] : [CHECK_AGAINST.avoid])];
    if (contest.check !== null && !against.every(isFixed)) return UNCONFIRMED;
  }
  if (verdict !== "improved" && verdict !== "partial") return `the trial's verdict is ${verdict}: ${result.reason}`;
  if (newCode) return "the tests failed only for want of new code, which teaches nothing";
  if (tests.fixed.length === 0) return "no test is fixed";
  if (named.length === 0 && prior.doubtfulCheck)
    return "an agent supplied the check, and the baseline's `checks` setting does not list it";
  return undefined;
}

/** Earlier tries at the same question count too, or one could try until lucky. */
function flakinessIn(result: TrialResult, scores: Scores, earlier: readonly TrialDigest[]): string | undefined {
  const { question } = digestOf(result);
  const tries = [scores, ...earlier.filter((each) => each.question === question).map((each) => each.scores)];
  const { avoid } = sumScores(tries);
  if (avoid.failed < avoid.runs) return `avoid is flaky: it passed ${avoid.runs - avoid.failed} of ${avoid.runs} runs`;
  const isUnsteady = tries.some(({ prefer }) => prefer.failed > 0 && prefer.failed < prefer.runs);
  return isUnsteady ? "prefer is flaky: it has both passed and failed on this code" : undefined;
}

function objectionTo(
  result: TrialResult,
  { avoid, prefer }: Scores,
  { earlier, wasClaimedProven }: PriorEvidence,
): (Objection & { runsShort: number }) | undefined {
  if (result.storm?.faults.some(({ fired }) => fired.new === 0 || fired.old === 0)) return undefined;
  const proven = new Set(earlier.flatMap(({ fixed }) => fixed));
  const failing = [...result.tests.stillFailing, ...result.tests.broken];
  // Some other test that fails today says nothing of the ones that the lesson fixed.
  const isItsOwn = proven.size === 0 || failing.some((test) => proven.has(labelOf(test)) || !isNamed(test, result));
  if (prefer.failed === prefer.runs && result.tests.fixed.length === 0 && isItsOwn) {
    const subject = result.contest ? "prefer failed" : "the tests failed with the fix in";
    return {
      against: "prefer",
      reason: `${subject} ${prefer.runs} runs in a row`,
      runsShort: LEAST_RUNS_TO_REFUTE - prefer.runs,
    };
  }
  const recorded = sumScores(earlier.map(({ scores }) => scores).filter((each) => each.avoid.failed > 0)).avoid;
  if (!wasClaimedProven || recorded.failed === 0 || avoid.runs === 0 || avoid.failed > 0) return undefined;
  // One imagined pass keeps a few failures in a row from reading as certainty.
  const needed = Math.max(LEAST_RUNS_TO_REFUTE, missesToRuleOut(recorded.failed / (recorded.runs + 1)));
  const subject = result.contest ? "avoid passed" : "the tests passed without the fix";
  return {
    against: "avoid",
    reason: `${subject} ${avoid.runs} runs in a row, after failing ${recorded.failed} of ${recorded.runs}`,
    runsShort: needed - avoid.runs,
  };
}

export function digestOf(result: TrialResult, against: string | null = null): TrialDigest {
  const { id, verdict, pairs, candidate, cells } = result;
  return {
    id,
    verdict,
    pairs,
    sandboxed: result.sandbox ?? false,
    question: shortDigest(JSON.stringify([cells, candidate.fingerprint])),
    commit: candidate.commit,
    tree: candidate.tree,
    chaos: [...(result.chaos?.fixtures ?? []), ...(result.storm?.sweep ? [describeSweep(result.storm.sweep)] : [])],
    ...(result.chaos?.faults.length === 0 && { faultFree: true }),
    fingerprint: candidate.fingerprint,
    platform: ["system", "kernel", "processor"].map((name) => candidate.environment.platform?.facts[name]).join(" "),
    scores: sumScores([scoresIn(result)]),
    fixed: namedFixes(result),
    against,
  };
}

export function namedFixes(result: TrialResult): string[] {
  return result.tests.fixed
    .filter((test) => isNamed(test, result))
    .slice(0, MOST_TESTS_NAMED)
    .map(labelOf);
}

function isNamed({ name }: TestName, { command, contest }: TrialResult): boolean {
  return !contest?.check && name !== commandLine(command);
}

function labelOf({ name, file }: TestName): string {
  return (file ? `${file} > ${name}` : name).slice(0, LONGEST_NAME);
}

/** `prefer`, or the code with the fix, passed or fixed a test. So the run had what the lesson needs. */
export function preferWorked(result: TrialResult): boolean {
  const { prefer } = scoresIn(result);
  return (prefer.runs > 0 && prefer.failed === 0) || result.tests.fixed.length > 0;
}

export function scoresIn({ scores, grid }: TrialResult): Scores {
  const of = ({ runs, passed }: { runs: number; passed: number }): Score => ({ runs, failed: runs - passed });
  return scores ?? { avoid: of(grid["old/new"]), nothing: { runs: 0, failed: 0 }, prefer: of(grid["new/new"]) };
}

function sumScores(all: readonly Scores[]): Scores {
  const sum = (name: keyof Scores): Score => ({
    runs: all.reduce((total, each) => total + each[name].runs, 0),
    failed: all.reduce((total, each) => total + each[name].failed, 0),
  });
  return { avoid: sum("avoid"), nothing: sum("nothing"), prefer: sum("prefer") };
}
