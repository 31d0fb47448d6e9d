import { randomBytes } from "node:crypto";
import { digest } from "../../core/digest.ts";
import type { Arm, Fingerprint, FingerprintedArm, Notice, TrialResult } from "../../core/result.ts";
import { together } from "../../core/together.ts";
import { count } from "../../core/words.ts";
import { describeDrift } from "../../fingerprint/fingerprint.ts";
import { keepObjects } from "../../git/keep.ts";
import { filesOf } from "../../git/reader.ts";
import { type Belongings, belongingsOf } from "../../reality/belongings.ts";
import { commandLine } from "../../shell/quote.ts";
import { addPair, earlierPairs } from "../../store/evidence.ts";
import { finishTrial, type StoredTrial, startTrial } from "../../store/trials.ts";
import { conduct } from "../../trial/conduct.ts";
import { openInquiry } from "../../trial/inquiry.ts";
import { redactCommand, redactorFor } from "../secrets.ts";
import type { Case, RunOptions } from "./case.ts";
import type { Checkout } from "./checkout.ts";
import { fingerprintArms } from "./fingerprints.ts";
import { Laboratory } from "./laboratory.ts";
import { checkoutNotices, leftOutHint, stagingNotices } from "./notices.ts";
import { outcomeOf, requireSomeTest } from "./outcome.ts";
import { Runner } from "./runner.ts";

/** Stages a question, runs it to a verdict and records it. A replay names the trial that it repeats. */
export async function experiment(
  checkout: Checkout,
  trial: Case,
  options: RunOptions,
  replayOf?: StoredTrial,
): Promise<TrialResult> {
  const { repository, snapshot, reader } = checkout;
  const isTracked = async (path: string): Promise<boolean> =>
    (await filesOf(reader, snapshot.tree).id(path)) !== undefined;
  const belongings = await belongingsOf(repository, snapshot.leftOut, isTracked, trial.settings.carry);
  options.onProgress?.({ activity: "preparing realities" });
  const laboratory = new Laboratory(checkout, trial, belongings, options);
  try {
    return await examine(checkout, trial, options, { belongings, laboratory, replayOf });
  } finally {
    await laboratory.close();
  }
}

interface Apparatus {
  belongings: Belongings;
  laboratory: Laboratory;
  replayOf: StoredTrial | undefined;
}

async function examine(
  checkout: Checkout,
  trial: Case,
  options: RunOptions,
  apparatus: Apparatus,
): Promise<TrialResult> {
  const { belongings, laboratory, replayOf } = apparatus;
  const { store, startedAt } = checkout;
  const redact = redactorFor(checkout.repository.root, belongings.carried);
  await laboratory.prepare(belongings.dependencies, redact);
  const [notices, environments] = await together([
    stagingNotices(checkout, trial, laboratory),
    fingerprintArms(checkout, trial, laboratory, belongings.carried, redact),
    keepObjects(checkout.vault, trial.question.candidate.tree, trial.diff),
  ]);

  const question = { ...trial.question, command: await redactCommand(redact, trial.question.command) };
  const line = commandLine(question.command);
  const key = digest(
    JSON.stringify([question.cells, line, environments.baseline.digest, environments.candidate.digest]),
  );
  const earlier = replayOf ? [] : earlierPairs(store, key);
  const start = { id: randomBytes(6).toString("hex"), startedAt: startedAt.toISOString() };
  const firstPair = replayOf?.firstPair ?? earlier.length;
  startTrial(store, { ...start, firstPair, question, environments });

  const inquiry = openInquiry(question.cells, earlier.flat());
  if (inquiry.tallies.size > 0) notices.push(carriedEvidence(earlier.length));
  const runner = new Runner(start.id, checkout, trial, laboratory, redact);
  await conduct(inquiry, {
    ...question,
    firstPair,
    outOfBudget: () => Date.now() - startedAt.getTime() >= (options.budgetMs ?? Number.POSITIVE_INFINITY),
    run: (order) => runner.run(order),
    accept: (runs, order) => runner.acceptTier(runs, order),
    onPair: (seed, findings) => {
      if (!replayOf) addPair(store, key, start.id, seed, findings);
      if (findings.some(({ outcome }) => outcome === "outdated")) notices.push(OUTDATED_EVIDENCE);
    },
    onProgress: options.onProgress,
  });
  requireSomeTest(inquiry, runner.failures, line, leftOutHint(belongings));

  const outcome = outcomeOf(inquiry, runner.failures, line, notices);
  if (Object.values(outcome.grid).every(({ passed }) => passed === 0)) {
    notices.push({ code: "both-failed", message: `Both sides fail. ${leftOutHint(belongings)}` });
  }
  notices.push(
    ...laboratory.notices,
    ...(await checkoutNotices(checkout, belongings, laboratory)),
    ...checkout.notices,
  );
  const { old, new: now } = laboratory.realities;
  const result: TrialResult = {
    ...start,
    ...outcome,
    ...question,
    isolation: laboratory.isolation,
    baseline: fingerprinted(question.baseline, environments.baseline),
    candidate: fingerprinted(question.candidate, environments.candidate),
    notices,
    kept: options.keep ? { baseline: old.slot.root, candidate: now.slot.root } : null,
    recorded: checkout.recorded,
    replay: replayOf
      ? { of: replayOf.id, verdict: replayOf.result?.verdict ?? null, drift: driftSince(replayOf, environments) }
      : null,
    durationMs: Date.now() - startedAt.getTime(),
  };
  finishTrial(store, result);
  return result;
}

const OUTDATED_EVIDENCE: Notice = {
  code: "evidence-outdated",
  message:
    "An earlier trial's difference no longer shows, so something outside the fingerprint has changed. That evidence is dropped.",
};

function carriedEvidence(pairs: number): Notice {
  return {
    code: "evidence-carried",
    message: `This question was asked before, so ${count(pairs, "earlier pair")} count too.`,
  };
}

function fingerprinted(arm: Arm, { digest, parts }: Fingerprint): FingerprintedArm {
  return { ...arm, fingerprint: digest, environment: parts };
}

function driftSince({ environments: before }: StoredTrial, now: StoredTrial["environments"]): string[] {
  const arms = ["baseline", "candidate"] as const;
  return [...new Set(arms.flatMap((arm) => describeDrift(before[arm].parts, now[arm].parts)))];
}
