import { freshId } from "../core/digest.ts";
import { DojoError, type ErrorCode } from "../core/errors.ts";
import type { Progress, RankedResult, TrialResult } from "../core/result.ts";
import { keepObjects } from "../git/keep.ts";
import { harmless } from "../report/paint.ts";
import type { runSpecs } from "../trial/run.ts";
import type { RunOptions, TrialSpecs } from "../trial/spec.ts";
import { rank } from "../verdict/rank.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { locateSecrets } from "../workspace/past-secrets.ts";
import { redactQuestion } from "../workspace/secrets.ts";
import { redisAddress } from "./address.ts";
import { packerOf } from "./objects.ts";
import type { Address } from "./queue/connection.ts";
import { dispatch, type RemoteJob } from "./queue/dispatch.ts";
import { malformed, validate } from "./queue/wire.ts";
import { type RemoteRequest, treesOf } from "./request-schema.ts";
import { progressSchema, type RemoteResult, replySchema } from "./result-schema.ts";
import { type SentCase, storeRemoteResults } from "./store-result.ts";
import { planUpload, requestFor } from "./upload-plan.ts";

/** Stands in for `runSpecs`: each candidate's whole trial runs on one worker. */
export function onWorkers(redisUrl: string | undefined): typeof runSpecs {
  const address = redisAddress(redisUrl);
  return (checkout, cases, options) => remoteExperiment(address, checkout, cases, options);
}

async function remoteExperiment(
  address: Address,
  checkout: Checkout,
  cases: TrialSpecs,
  options: RunOptions,
): Promise<RankedResult> {
  const luggage = await planUpload(checkout, cases[0]);
  const results: TrialResult[] = [];
  const unfinished = new Map<SentCase, { worker: string; dossiers: RemoteResult[] }>();
  let latest: Progress = { activity: "waiting for a free worker" };
  const show = ({ activity, remainingMs }: Progress): void =>
    options.onProgress?.(
      cases.length === 1
        ? { activity, remainingMs }
        : { activity: `${results.length} of ${cases.length} judged; ${activity}` },
    );

  const errandFor = (trial: SentCase, order: RemoteRequest): RemoteJob => ({
    order,
    pack: packerOf(checkout.objectStore, treesOf(order.question)),
    onNews(worker, news) {
      const { progress, dossiers } = validate(progressSchema, news);
      if (dossiers) unfinished.set(trial, { worker, dossiers });
      latest = { ...progress, activity: `${worker}: ${harmless(progress.activity)}` };
      show(latest);
    },
    onAnswer(worker, answer) {
      const { dossiers, failure } = validate(replySchema, answer);
      const last = dossiers.at(-1);
      if (!failure && (last?.id !== order.trial || !last.findings)) throw malformed("it answers another question");
      unfinished.delete(trial);
      const finished = storeRemoteResults(checkout, luggage, trial, worker, dossiers);
      if (failure) throw new DojoError(failure.code as ErrorCode, `On ${worker}: ${failure.message}`, failure.hint);
      results.push(...finished.slice(-1));
    },
  });

  const errands: RemoteJob[] = [];
  const ids: string[] = [];
  for (const trial of cases) {
    const order = await requestFor(checkout, trial, luggage, { ...options, newId: options.newId ?? freshId() });
    await keepObjects(checkout.objectStore, trial.inputs.candidate.tree, trial.diff);
    const question = await redactQuestion(luggage.redact, trial.inputs);
    const secretPlaces = await locateSecrets(checkout, question, luggage.redact);
    errands.push(errandFor({ ...trial, inputs: question, secretPlaces }, order));
    ids.push(order.trial);
  }
  try {
    show(latest);
    const onDelay = (cause: string | undefined): void => show(cause ? { activity: cause } : latest);
    await dispatch(address, errands, { signal: options.signal, onDelay });
  } finally {
    // The pairs so far count, or stopping a trial that goes badly would buy a fresh chance.
    for (const [trial, { worker, dossiers }] of unfinished)
      storeRemoteResults(checkout, luggage, trial, worker, dossiers);
  }
  // A tie goes to the candidate that was named first, not to the quickest worker.
  return rank(results.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)));
}
