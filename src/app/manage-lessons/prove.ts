import type { Lesson } from "../../core/lesson.ts";
import type { Attempt } from "../../core/provenance.ts";
import type { Evidence, HeldRecord } from "../../core/records.ts";
import type { TrialResult } from "../../core/result.ts";
import { CurrentConditions } from "../../lesson/conditions.ts";
import { withoutLocalPaths } from "../../lesson/privacy.ts";
import { findLesson, record } from "../../lesson/record-index.ts";
import { signatureOf } from "../../lesson/signature.ts";
import { contraryTo, isProof, lessonOf } from "../../lesson/status.ts";
import { digestOf, type PriorEvidence, preferWorked, type Weighing, weigh } from "../../lesson/weigh-evidence.ts";
import { recordsOf } from "../../store/records.ts";
import { blamesSandbox } from "../../trial/withheld.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { awaitingPatch, proveAppliedLessons, untilApplied } from "./applied.ts";
import { failureOf } from "./failures.ts";
import { unfairnessOf } from "./fairness.ts";
import { priorEvidenceOf, trialsIn } from "./prior-evidence.ts";
import type { LessonProver } from "./prover.ts";
import type { Proving, Unfairness } from "./proving.ts";
import { compareWithPresentVersion } from "./replace-skill.ts";
import { warningsFor } from "./warnings.ts";

/** Runs the trials, weighs them, and records what they showed. */
export async function prove(prover: LessonProver, proving: Proving): Promise<Attempt> {
  const { id, claim, conditions, alongWith } = proving;
  const { checkout, options } = prover;
  const { store, repository } = checkout;
  const records = recordsOf(store, id);
  const assess = (): Promise<Lesson> => new CurrentConditions(repository.root, store).assess(findLesson(store, id));
  const before = lessonOf(id, records) && (await assess());
  const prior = await priorEvidenceOf(checkout, claim, records, alongWith && options.by);
  const awaited = awaitingPatch(records)?.trials.at(0)?.id;
  // A person chose the test command of a solve.
  if (options.checkIsPersons || awaited !== undefined) prior.doubtfulCheck = false;

  const { results, latest, weighing, unfairness } = await gather(checkout, proving, records, prior);
  const replacement =
    weighing.outcome === "proven" && claim.skill ? await compareWithPresentVersion(prover, id, claim) : undefined;
  const { outcome, reason }: Weighing = replacement?.defeat
    ? { outcome: "unproven", reason: replacement.defeat }
    : weighing;

  const shareable = (text: string): string => withoutLocalPaths(text, repository.root);
  const trials = [...results.toReversed().map((result) => digestOf(result)), ...(replacement?.contests ?? [])];
  const shown: Evidence = {
    kind: "evidence",
    lesson: id,
    at: new Date().toISOString(),
    by: options.by,
    outcome,
    reason: shareable(reason),
    confidence: outcome === "proven" ? latest.confidence : null,
    trials: trials.map((trial) => ({
      ...trial,
      fixed: trial.fixed.map(shareable),
      chaos: trial.chaos.map(shareable),
    })),
    conditions,
    signature: signatureOf(unfairness ? [] : await ownFailure(checkout, latest)),
    supersedes: contraryTo(outcome, records),
  };
  const waits = outcome === "proven" && !prior.wasProven && (proving.unapplied || awaited !== undefined);
  const evidence = waits ? untilApplied(shown, awaited ?? latest.id) : shown;
  // A trial that proved nothing for an agent may yet do so for a person.
  const isCounted = trialsIn(outcome === "proven" ? records.filter(isProof) : records).some(
    ({ id }) => id === latest.id,
  );
  record(store, [...(alongWith ?? []), ...(isCounted ? [] : [evidence]), ...(replacement?.retirements ?? [])]);
  if (waits) await proveAppliedLessons(store, repository.root);
  const lesson = await assess();
  const stillWaits = waits && lesson.basis === null;
  const isOvertaken = isCounted && lesson.status === "refuted" && outcome !== "refuted";
  return {
    ...lesson,
    outcome: isOvertaken ? "skipped" : stillWaits ? "unproven" : outcome,
    finding: isOvertaken
      ? "that trial was already counted, and the lesson has been refuted since"
      : stillWaits
        ? evidence.reason
        : reason,
    was: before?.status ?? null,
    drifted: before?.drift ?? [],
    notices: await warningsFor(checkout, claim, evidence, latest, unfairness),
  };
}

interface Gathered {
  results: TrialResult[];
  latest: TrialResult;
  weighing: Weighing;
  unfairness?: Unfairness;
}

/** Runs a trial, and one more if that could settle it. Whatever speaks against the lesson must come from a fair run. */
async function gather(
  checkout: Checkout,
  proving: Proving,
  records: readonly HeldRecord[],
  prior: PriorEvidence,
): Promise<Gathered> {
  let latest = await proving.run();
  const results: [TrialResult, ...TrialResult[]] = [latest];
  for (let isFair = false; ; ) {
    const weighing = weigh(results, prior);
    const { objection, morePairs } = weighing;
    if (objection && !isFair) {
      const unfairness = await unfairnessOf(checkout, proving, records, { result: latest, objection });
      if (unfairness) {
        const reason = `${objection.reason}, but ${unfairness.cause}`;
        return { results, latest, weighing: { outcome: "unproven", reason }, unfairness };
      }
      isFair = true;
    }
    if (!morePairs || proving.once || results.length > 1) return { results, latest, weighing };
    latest = await proving.run(morePairs);
    results.push(latest);
  }
}

/** The lines by which the lesson's failure is known, unless they may be the machine's or the sandbox's. */
async function ownFailure(checkout: Checkout, result: TrialResult): Promise<string[]> {
  const { lines } = failureOf(checkout.store, result, "old");
  return preferWorked(result) && !(await blamesSandbox(checkout, result, lines)) ? lines : [];
}
