import { digest, freshId } from "../core/digest.ts";
import type { Finding, Observation } from "../core/evidence.ts";
import type { Arm, Fingerprint, FingerprintedArm, Notice, TrialInputs, TrialResult } from "../core/result.ts";
import { settleAll } from "../core/settle-all.ts";
import { count } from "../core/words.ts";
import { testEditOf } from "../crossing/test-edit.ts";
import { describeDrift, digestOfAllVariables } from "../fingerprint/fingerprint.ts";
import { keepObjects } from "../git/keep.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { commandLine } from "../shell/quote.ts";
import { addPair, earlierPairs, type StoredPair } from "../store/evidence.ts";
import { forgetPass, recallPass, rememberPass } from "../store/passing-runs.ts";
import { withSecretPlaces } from "../store/secret-places.ts";
import { finishTrial, type StoredTrial, startTrial } from "../store/trials.ts";
import { describeScores, scoresOf } from "../verdict/contest-scores.ts";
import { judge } from "../verdict/judge.ts";
import { isGreen } from "../verdict/test-states.ts";
import { initialState, runsOf, type TrialState, uncrossedTests, wholeRunsOf } from "../verdict/trial-state.ts";
import { locateSecrets } from "../workspace/past-secrets.ts";
import { redactQuestion } from "../workspace/secrets.ts";
import { Executor } from "./executor.ts";
import type { Setting } from "./experiment.ts";
import { gatherFacts } from "./facts.ts";
import { apparatusIsInnocent } from "./fallback.ts";
import { fingerprintArms } from "./fingerprints.ts";
import { caveatsOf, closingNotices, leftOutHint, stagingNotices } from "./notices.ts";
import { explain, gridOf, nameTests, requireSomeTest } from "./outcome.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { PairOrder, RunOrder, Subject } from "./run-pairs.ts";
import { Runner } from "./runner.ts";
import type { TrialSpec } from "./spec.ts";
import { type Prelude, withStorm } from "./stages/chaos.ts";

const OUTDATED_EVIDENCE: Notice = {
  code: "evidence-outdated",
  message:
    "What an earlier trial found no longer shows, so something outside the fingerprint has changed. That evidence is dropped.",
};

interface Opened {
  setting: Setting;
  trial: TrialSpec;
  realityPair: RealityPair;
  /** As it is stored, with its command redacted. */
  question: TrialInputs;
  environments: StoredTrial["environments"];
  notices: Notice[];
  inquiry: TrialState;
  earlier: StoredPair[];
  keys: Record<"question" | "baseline" | "candidate", string>;
}

/** One candidate's trial, from its staged realities to its stored result. */
export class Examination implements Subject {
  readonly inquiry: TrialState;
  /** The first of the seed's pairs that no earlier trial of this question has used. */
  readonly freshPair: number;
  readonly #id: string;
  readonly #opened: Opened;
  readonly #runner: Runner;

  static async open(setting: Setting, trial: TrialSpec, realityPair: RealityPair): Promise<Examination> {
    const { checkout, untrackedFiles, redact, replayOf } = setting;
    const { cells, baseline, candidate, metric, repeat } = trial.question;
    const [notices, environments, terms, secretPlaces] = await settleAll([
      stagingNotices(checkout, trial, realityPair, untrackedFiles),
      fingerprintArms(checkout, trial, realityPair, untrackedFiles.carried, redact),
      gatherFacts(trial, checkout, realityPair),
      locateSecrets(checkout, trial.question, redact),
      keepObjects(checkout.objectStore, candidate.tree, trial.diff),
    ]);
    const question = await redactQuestion(redact, trial.question);
    // Two commands that differ only in a password are two questions.
    const keyOf = (...parts: unknown[]): string =>
      digest(JSON.stringify([commandLine(trial.question.command), trial.settings.junit, ...parts]));
    const conditions = [realityPair.stage.isolation, digestOfAllVariables()];
    const keys = {
      question: keyOf(cells, metric, environments.baseline.digest, environments.candidate.digest),
      baseline: keyOf(baseline.tree, conditions, environments.baseline.digest),
      candidate: keyOf(candidate.tree, conditions, environments.candidate.digest),
    };
    const earlier = replayOf ? [] : earlierPairs(checkout.store, keys.question);
    // Whoever asks again, or asks for more pairs or a metric, wants fresh runs.
    const reuses =
      !replayOf && earlier.length === 0 && repeat === 1 && metric === null && !question.contest && !terms.underFaults;
    const knownBaseline = reuses ? recallPass(checkout.store, keys.baseline) : undefined;
    const inquiry = initialState(
      { ...terms, knownBaseline },
      earlier.flatMap(({ findings }) => findings),
    );
    if (inquiry.tallies.size > 0) {
      notices.push({
        code: "evidence-carried",
        message: `This question was asked before, so ${count(earlier.length, "earlier pair")} count too.`,
      });
    }
    return new Examination({
      setting,
      trial,
      realityPair,
      question,
      environments: withSecretPlaces(environments, secretPlaces),
      notices,
      inquiry,
      earlier,
      keys,
    });
  }

  private constructor(opened: Opened) {
    const { setting, trial, realityPair, inquiry, earlier, keys } = opened;
    this.#id = (!trial.question.chaos?.calm && setting.id) || freshId();
    this.#opened = opened;
    this.inquiry = inquiry;
    this.freshPair = earlier.reduce((next, { number }) => Math.max(next, number + 1), 0);
    const executor = new Executor(trial, realityPair, setting.checkout.repository.root, setting.redact);
    executor.learnUnits(inquiry.knownBaseline?.tests.keys() ?? []);
    this.#runner = new Runner({
      ...setting,
      trialId: this.#id,
      trial,
      realityPair,
      executor,
      baselineKey: keys.baseline,
    });
  }

  start(firstPair: number): void {
    const { setting, question, environments } = this.#opened;
    const { store, startedAt, repository } = setting.checkout;
    startTrial(
      store,
      { id: this.#id, startedAt: startedAt.toISOString(), firstPair, question, environments },
      worktreeOf(repository),
    );
  }

  run(order: RunOrder): Promise<Observation> {
    return this.#runner.run(order);
  }

  accept(runs: ReadonlyMap<string, Observation>, order: PairOrder): Promise<boolean> {
    const { cells, isKnownFailing = () => false, underFaults } = this.inquiry;
    // The control has already shown that the apparatus is sound.
    if (underFaults) return Promise.resolve(true);
    return apparatusIsInnocent({ cells, runs, order, isKnownFailing }, this.#opened.realityPair, this.#runner);
  }

  onPair(number: number, seed: number, findings: Finding[]): void {
    const { setting, keys, notices } = this.#opened;
    if (!setting.replayOf) addPair(setting.checkout.store, keys.question, this.#id, { number, seed, findings });
    if (findings.some(({ outcome }) => outcome === "outdated") && !notices.includes(OUTDATED_EVIDENCE))
      notices.push(OUTDATED_EVIDENCE);
  }

  async finish(sharedNotices: readonly Notice[], prelude?: Prelude): Promise<TrialResult> {
    const { setting, trial, realityPair, question, environments, inquiry } = this.#opened;
    const { checkout, untrackedFiles, redact, replayOf, keep } = setting;
    const line = commandLine(question.command);
    requireSomeTest(inquiry, this.#runner, trial.heldOut, line, leftOutHint(untrackedFiles.leftBehind));
    const notices = [...this.#opened.notices, ...(await closingNotices(checkout, trial, untrackedFiles, inquiry))];
    const judgement = judge(inquiry, caveatsOf(trial, realityPair, notices));
    const scores = question.contest && scoresOf(inquiry, question.contest);
    const edit =
      judgement.verdict === "review" && !scores
        ? await testEditOf(checkout.objectStore, inquiry, judgement.tests.edited)
        : null;
    const { old, new: now } = realityPair.realities;
    const own: TrialResult = {
      id: this.#id,
      ...question,
      ...judgement,
      ...(scores && { scores, reason: describeScores(scores) }),
      tests: nameTests(judgement.tests, line),
      pairs: inquiry.pairs.length,
      isolation: realityPair.stage.isolation,
      baseline: fingerprinted(question.baseline, environments.baseline),
      candidate: fingerprinted(question.candidate, environments.candidate),
      grid: gridOf(inquiry),
      excerpt: await explain(inquiry, judgement, this.#runner.failures, redact),
      testEdit: edit && (await redact.diff(edit)),
      uncrossed: uncrossedTests(inquiry),
      diffSize: setting.diffSizes.get(question.candidate.tree) ?? 0,
      notices: [...notices, ...realityPair.notices, ...realityPair.stage.fallbacks, ...sharedNotices],
      kept: keep ? { baseline: old.slot.root, candidate: now.slot.root } : null,
      recorded: checkout.recorded,
      replay: replayOf
        ? { of: replayOf.id, verdict: replayOf.result?.verdict ?? null, drift: driftSince(replayOf, environments) }
        : null,
      startedAt: checkout.startedAt.toISOString(),
      durationMs: Date.now() - checkout.startedAt.getTime(),
    };
    const result = prelude && question.chaos ? await withStorm(own, question.chaos, prelude, this.#runner) : own;
    finishTrial(checkout.store, result);
    if (!scores && !inquiry.underFaults) this.#rememberPasses();
    return result;
  }

  /** Today's candidate is often tomorrow's baseline, so both are remembered. */
  #rememberPasses(): void {
    const { setting, keys, inquiry, realityPair } = this.#opened;
    // The next trial would start with the mounts or probes under which this one failed.
    const fellBack = realityPair.stage.fallbacks.length > 0;
    for (const [arm, cell] of [
      ["baseline", "old/old"],
      ["candidate", "new/new"],
    ] as const) {
      const fresh = wholeRunsOf(inquiry, cell).findLast(({ reused }) => !reused);
      if (!runsOf(inquiry, cell).every(isGreen) || fellBack) forgetPass(setting.checkout.store, keys[arm]);
      else if (fresh) rememberPass(setting.checkout.store, keys[arm], fresh);
    }
  }
}

export function fingerprinted(arm: Arm, { digest, parts }: Fingerprint): FingerprintedArm {
  return { ...arm, fingerprint: digest, environment: parts };
}

function driftSince({ environments: before }: StoredTrial, now: StoredTrial["environments"]): string[] {
  const arms = ["baseline", "candidate"] as const;
  return [...new Set(arms.flatMap((arm) => describeDrift(before[arm].parts, now[arm].parts)))];
}
