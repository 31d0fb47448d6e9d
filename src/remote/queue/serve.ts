import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { DojoError } from "../../core/errors.ts";
import { ClaimedJob } from "./claimed-job.ts";
import { type Address, connect, pause, refusal } from "./connection.ts";
import { BEAT_MS, KEYS, PREFIX, QUEUE, ticketSchema, validate } from "./wire.ts";

/** A job whose lock has run out goes to another worker. */
const LOCK_MS = 4000;
const MOST_MOVES = 5;
const PRESENCE_S = 10;
const GOODBYE_MS = 3000;

export interface WorkerOptions {
  name: string;
  /** Ends the service. The job in hand goes back to its client, which submits it again. */
  signal: AbortSignal;
  /** Answers the assignment, or throws an interruption if it cannot go on. */
  perform(claimedJob: ClaimedJob): Promise<void>;
  onConnection(isUp: boolean): void;
}

/** Takes one job at a time, since two trials on one machine would disturb each other's timing and ports. */
export async function serve(address: Address, options: WorkerOptions): Promise<void> {
  const redis = await connect(address);
  const announce = (): Promise<unknown> => redis.set(KEYS.presence, options.name, "EX", PRESENCE_S);
  await announce().catch((error) => {
    redis.disconnect();
    throw refusal(address, error);
  });
  let running = Promise.resolve();
  const worker = new Worker(QUEUE, (job, token = "") => (running = runJob(redis, options, job, token)), {
    connection: address.options,
    prefix: PREFIX,
    skipVersionCheck: true,
    skipLockRenewal: true,
    lockDuration: LOCK_MS,
    stalledInterval: BEAT_MS,
    maxStalledCount: MOST_MOVES,
    runRetryDelay: BEAT_MS,
    drainDelay: 1,
  });
  // BullMQ tries again by itself, and the loop below reports an outage once.
  worker.on("error", () => undefined);
  try {
    for (let wasUp = false; !options.signal.aborted; await pause(BEAT_MS, options.signal)) {
      const isUp = (await announce().catch(() => undefined)) !== undefined;
      if (isUp !== wasUp) options.onConnection(isUp);
      wasUp = isUp;
    }
  } finally {
    // Closing in good order waits for Redis, which may be gone.
    const closed = new AbortController();
    void worker.close(redis.status !== "ready").then(() => closed.abort());
    await running.catch(() => undefined);
    await pause(GOODBYE_MS, closed.signal);
    redis.disconnect();
  }
}

async function runJob(redis: Redis, options: WorkerOptions, job: Job, token: string): Promise<void> {
  const ticket = validate(ticketSchema, job.data);
  const over = new AbortController();
  if (options.signal.aborted) return;
  options.signal.addEventListener("abort", () => over.abort(), { signal: over.signal });
  // Copying a large install can keep a living worker from renewing its lock, so each move doubles the lock's time.
  const lockMs = LOCK_MS * 2 ** job.stalledCounter;
  const hold = async (): Promise<void> => {
    for (; !over.signal.aborted; await pause(BEAT_MS, over.signal)) {
      const checks = await Promise.allSettled([job.extendLock(token, lockMs), redis.exists(KEYS.request(ticket.job))]);
      // With two runs of one job, the quicker verdict would win. So a run ends as soon as its lock is lost.
      if (checks.some((check) => check.status === "fulfilled" && check.value === 0)) over.abort();
    }
  };
  void hold();
  try {
    await options.perform(new ClaimedJob(redis, ticket, options.name, over.signal));
  } catch (error) {
    if (!(error instanceof DojoError && error.code === "interrupted")) throw error;
  } finally {
    over.abort();
  }
}
