import { parseFixtureRef, rangeIn } from "../chaos/fixture-ref.ts";
import type { TrialInputs, TrialResult } from "../core/result.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { addPair } from "../store/evidence.ts";
import { addRun } from "../store/runs.ts";
import { type SecretPlace, withSecretPlaces } from "../store/secret-places.ts";
import { finishTrial, startTrial } from "../store/trials.ts";
import { fingerprinted } from "../trial/result.ts";
import type { TrialSpec } from "../trial/spec.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { redactValues } from "../workspace/secrets.ts";
import { malformed } from "./queue/wire.ts";
import type { RemoteResult } from "./reply-schema.ts";
import type { UploadPlan } from "./upload-plan.ts";

export interface SentSpec extends TrialSpec {
  secretPlaces: readonly SecretPlace[];
}

/** Stores a worker's trials, all or none, under the inputs that were chosen here. Returns the finished ones. */
export function storeRemoteResults(
  { store, repository, startedAt, recorded, notices }: Checkout,
  { redact, notices: notSent }: UploadPlan,
  spec: SentSpec,
  worker: string,
  remoteResults: readonly RemoteResult[],
): TrialResult[] {
  const storeOne = (remoteResult: RemoteResult): TrialResult[] => {
    const { id, firstPair, environments, pairs, runs, findings } = remoteResult;
    const { chaos, ...asked } = inputsOf(spec, remoteResult);
    const inputs = { ...asked, chaos: chaos && redactValues(redact, chaos) };
    const start = { id, startedAt: startedAt.toISOString() };
    startTrial(
      store,
      { ...start, firstPair, question: inputs, environments: withSecretPlaces(environments, spec.secretPlaces) },
      worktreeOf(repository),
    );
    // The worker has masked its own secrets, and knows none of this machine's.
    for (const run of runs) addRun(store, id, { ...run, log: redact.quickly(run.log ?? "") });
    for (const { key, ...pair } of pairs) addPair(store, key, id, pair);
    if (findings === undefined) return [];
    const result: TrialResult = {
      ...start,
      ...inputs,
      ...findings,
      baseline: fingerprinted(inputs.baseline, environments.baseline),
      candidate: fingerprinted(inputs.candidate, environments.candidate),
      excerpt: findings.excerpt && { ...findings.excerpt, text: redact.quickly(findings.excerpt.text) },
      testEdit: findings.testEdit && redact.quickly(findings.testEdit),
      notices: [...findings.notices, ...notSent, ...notices],
      worker,
      kept: null,
      recorded,
      replay: null,
      durationMs: Date.now() - startedAt.getTime(),
    };
    finishTrial(store, result);
    return [result];
  };
  return store.transaction(() => remoteResults.flatMap(storeOne)).immediate();
}

/** A replay runs what is stored here, so the worker gets to fill in only a flag and a number. */
function inputsOf({ inputs, fixtures }: TrialSpec, { sandbox, calm, fixtures: filledIn }: RemoteResult): TrialInputs {
  const asked = { ...inputs, sandbox: inputs.sandbox || sandbox };
  if (calm && asked.chaos) return { ...asked, chaos: { ...asked.chaos, calm }, repeat: 1, metric: null };
  if (fixtures?.ranged === undefined) return asked;
  const swept = fixtures.asked.findIndex((ref) => rangeIn([parseFixtureRef(ref)]));
  const value = Number.parseFloat(parseFixtureRef(filledIn[swept] ?? "").values[fixtures.ranged.range.parameter] ?? "");
  if (!Number.isFinite(value)) throw malformed("it names no value for the swept parameter");
  return { ...asked, chaos: fixtures.ranged.at(value) };
}
