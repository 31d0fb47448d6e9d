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
import { redactInputs } from "../workspace/secrets.ts";
import { redisAddress } from "./address.ts";
import { packerOf } from "./objects.ts";
import type { Address } from "./queue/connection.ts";
import { dispatch, type RemoteJob } from "./queue/dispatch.ts";
import { malformed, validate } from "./queue/wire.ts";
import { progressSchema, type RemoteResult, replySchema } from "./reply-schema.ts";
import { type RemoteRequest, treesOf } from "./request-schema.ts";
import { type SentSpec, storeRemoteResults } from "./store-result.ts";
import { planUpload, requestFor } from "./upload-plan.ts";

/** Stands in for `runSpecs`: each candidate's whole trial runs on one worker. */
export function onWorkers(redisUrl: string | undefined): typeof runSpecs {
  const address = redisAddress(redisUrl);
  return (checkout, specs, options) => runOnWorkers(address, checkout, specs, options);
}

async function runOnWorkers(
  address: Address,
  checkout: Checkout,
  specs: TrialSpecs,
  options: RunOptions,
): Promise<RankedResult> {
  const upload = await planUpload(checkout, specs[0]);
  const results: TrialResult[] = [];
  const unfinished = new Map<SentSpec, { worker: string; sent: RemoteResult[] }>();
  let latest: Progress = { activity: "waiting for a free worker" };
  const show = ({ activity, remainingMs }: Progress): void =>
    options.onProgress?.(
      specs.length === 1
        ? { activity, remainingMs }
        : { activity: `${results.length} of ${specs.length} judged; ${activity}` },
    );

  const jobFor = (spec: SentSpec, request: RemoteRequest): RemoteJob => ({
    request,
    pack: packerOf(checkout.objectStore, treesOf(request.question)),
    onProgress(worker, update) {
      const { progress, results: sent } = validate(progressSchema, update);
      if (sent) unfinished.set(spec, { worker, sent });
      latest = { ...progress, activity: `${worker}: ${harmless(progress.activity)}` };
      show(latest);
    },
    onAnswer(worker, answer) {
      const { results: sent, failure } = validate(replySchema, answer);
      const last = sent.at(-1);
      if (!failure && (last?.id !== request.trial || !last.findings)) throw malformed("it answers another question");
      unfinished.delete(spec);
      const finished = storeRemoteResults(checkout, upload, spec, worker, sent);
      if (failure) throw new DojoError(failure.code as ErrorCode, `On ${worker}: ${failure.message}`, failure.hint);
      results.push(...finished.slice(-1));
    },
  });

  const jobs: RemoteJob[] = [];
  const ids: string[] = [];
  for (const spec of specs) {
    const request = await requestFor(checkout, spec, upload, { ...options, newId: options.newId ?? freshId() });
    await keepObjects(checkout.objectStore, spec.inputs.candidate.tree, spec.diff);
    const inputs = await redactInputs(upload.redact, spec.inputs);
    const secretPlaces = await locateSecrets(checkout, inputs, upload.redact);
    jobs.push(jobFor({ ...spec, inputs, secretPlaces }, request));
    ids.push(request.trial);
  }
  try {
    show(latest);
    const onDelay = (cause: string | undefined): void => show(cause ? { activity: cause } : latest);
    await dispatch(address, jobs, { signal: options.signal, onDelay });
  } finally {
    // The pairs so far count, or stopping a trial that goes badly would buy a fresh chance.
    for (const [spec, { worker, sent }] of unfinished) storeRemoteResults(checkout, upload, spec, worker, sent);
  }
  // A tie goes to the candidate that was named first, not to the quickest worker.
  return rank(results.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)));
}
