import { hostname, tmpdir } from "node:os";
import { userSettings } from "../config/user.ts";
import { DojoError, explain, interrupted } from "../core/errors.ts";
import type { Verdict } from "../core/result.ts";
import { usableCache } from "../reality/cache.ts";
import { whyNoSandbox } from "../reality/capabilities.ts";
import { redisAddress } from "./address.ts";
import type { ClaimedJob } from "./queue/claimed-job.ts";
import { serve } from "./queue/serve.ts";
import { validate, workerName } from "./queue/wire.ts";
import type { RemoteReply } from "./reply-schema.ts";
import { requestSchema } from "./request-schema.ts";
import { openScratchStore, type Policy, resultsIn, runRequest } from "./run-request.ts";

const INSTALL_HINT =
  "A worker's sandbox has no network. Its owner can let baselines install with `dojo worker --allow-installs`; a patch that changes its lockfile needs `dojo worker --no-sandbox`.";

export type WorkerEvent =
  | { event: "ready"; name: string; redis: string; sandbox: boolean; allowInstalls: boolean }
  | { event: "disconnected"; redis: string }
  | { event: "started"; trial: string; candidate: string }
  | { event: "finished"; trial: string; verdict: Verdict; receivedBytes: number }
  | { event: "failed"; trial: string | null; message: string }
  | { event: "dropped"; trial: string };

export interface WorkerRequest extends Policy {
  redisUrl: string | undefined;
  name: string | undefined;
  signal: AbortSignal;
  onEvent(event: WorkerEvent): void;
}

/** Runs other machines' trials until the signal is given. */
export async function runWorker(request: WorkerRequest): Promise<void> {
  const { sandbox, allowInstalls, signal, onEvent } = request;
  const address = redisAddress(request.redisUrl);
  const name = request.name ?? `${hostname().replace(/[^\w.-]/g, "")}:${process.pid}`;
  if (!workerName.safeParse(name).success)
    throw new DojoError("usage", `--name cannot be "${name}".`, "It takes up to 100 letters, digits and . : @ _ -");
  // A worker with no sandbox to offer should say so now, and not fail every job.
  const obstacle = sandbox && (await whyNoSandbox(usableCache([]) ?? tmpdir(), userSettings().sandbox_read ?? []));
  if (obstacle) throw obstacle;
  // Runs inherit this environment. And a job's .lfsconfig must not make Git call out from beyond the sandbox.
  delete process.env.DOJO_REDIS_URL;
  process.env.GIT_LFS_SKIP_SMUDGE = "1";
  const redis = address.shown;
  await serve(address, {
    name,
    signal,
    perform: (claimedJob) => answer(claimedJob, request),
    onConnection: (isUp) =>
      onEvent(isUp ? { event: "ready", name, redis, sandbox, allowInstalls } : { event: "disconnected", redis }),
  });
}

async function answer(claimedJob: ClaimedJob, request: WorkerRequest): Promise<void> {
  const { onEvent } = request;
  const store = openScratchStore();
  let trial: string | null = null;
  try {
    const received = validate(requestSchema, await claimedJob.request());
    trial = received.trial;
    onEvent({ event: "started", trial, candidate: received.question.candidate.label });
    const { result, receivedBytes } = await runRequest(claimedJob, received, request, store);
    await claimedJob.answer({ results: resultsIn(store, true) } satisfies RemoteReply);
    onEvent({ event: "finished", trial, verdict: result.verdict, receivedBytes });
  } catch (error) {
    const { code, message, hint } = explain(error);
    if (code === "interrupted" || claimedJob.signal.aborted) {
      if (trial) onEvent({ event: "dropped", trial });
      throw interrupted();
    }
    onEvent({ event: "failed", trial, message });
    const isStoppedBySandbox = code === "install_failed" && hint.includes("sandbox");
    const failure = { code, message, hint: isStoppedBySandbox ? INSTALL_HINT : hint };
    // The logs tell why a trial failed, unless their size is why.
    await claimedJob.answer({ results: resultsIn(store, code !== "remote"), failure } satisfies RemoteReply);
  } finally {
    store.close();
  }
}
