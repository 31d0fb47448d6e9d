import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { freshId } from "../../core/digest.ts";
import { DojoError, interrupted } from "../../core/errors.ts";
import { type Address, connect, isRefusal, pause, refusal } from "./connection.ts";
import { BEAT_MS, decode, encode, KEYS, LEASE_S, messageSchema, PREFIX, QUEUE, type Ticket, validate } from "./wire.ts";

/** How long Redis, or every worker, may be away once the jobs are out. */
const PATIENCE_MS = 60_000;
const FIRST_WORKER_MS = 2000;
const RETRY_MS = 100;
const WITHDRAWAL_MS = 1000;

/** One job, as its client sees it. What it is handed has not been validated. */
export interface RemoteJob {
  request: unknown;
  /** A pack of the first of these Git objects, and of as many more as suit one message. */
  pack(objects: readonly string[]): Promise<Buffer>;
  onProgress(worker: string, progress: unknown): void;
  /** Called once, however often the job ran. */
  onAnswer(worker: string, answer: unknown): void;
}

export interface Watcher {
  signal?: AbortSignal;
  /** Says what is being waited for, and undefined once it is back. */
  onDelay(cause: string | undefined): void;
}

/** Sees each job through to its answer. Redis is only a go-between: whatever it loses is sent again. */
export async function dispatch(address: Address, remoteJobs: readonly RemoteJob[], watcher: Watcher): Promise<void> {
  const redis = await connect(address);
  const dispatcher = new Dispatcher(address, redis, remoteJobs, watcher);
  try {
    await dispatcher.run();
  } finally {
    await dispatcher.close();
  }
}

/** BullMQ refuses an id that is all digits. */
const queued = (job: string): string => `job-${job}`;

class Dispatcher {
  readonly #client = freshId();
  readonly #queue: Queue<Ticket>;
  readonly #open: Map<string, { remoteJob: RemoteJob; encoded: Buffer }>;
  readonly #ended = new AbortController();
  #fail: (error: unknown) => void = () => undefined;
  #hasBegun = false;
  #delay: string | undefined;
  #workerDueAt = Date.now() + FIRST_WORKER_MS;

  constructor(
    private readonly address: Address,
    private readonly redis: Redis,
    remoteJobs: readonly RemoteJob[],
    private readonly watcher: Watcher,
  ) {
    this.#open = new Map(remoteJobs.map((remoteJob) => [freshId(), { remoteJob, encoded: encode(remoteJob.request) }]));
    this.#queue = new Queue<Ticket>(QUEUE, {
      connection: redis,
      prefix: PREFIX,
      skipVersionCheck: true,
      // Nothing reads BullMQ's events, of which it would keep 10,000.
      streams: { events: { maxLen: 1 } },
    });
    this.#queue.on("error", () => undefined);
  }

  /** An interruption does not wait for a command that is under way. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      const { signal } = this.watcher;
      if (signal?.aborted) throw interrupted();
      signal?.addEventListener("abort", () => reject(interrupted()), { signal: this.#ended.signal });
      this.#fail = reject;
      this.#receiveAll().then(resolve, reject);
    });
  }

  /** A worker drops a job whose request is gone. */
  async close(): Promise<void> {
    this.#ended.abort();
    const jobs = [...this.#open.keys()];
    const withdrawn = new AbortController();
    const withdrawals = [
      this.redis.del(KEYS.inbox(this.#client), ...jobs.map(KEYS.request)),
      ...jobs.map((job) => this.#queue.remove(queued(job))),
    ];
    void Promise.allSettled(withdrawals).then(() => withdrawn.abort());
    await pause(WITHDRAWAL_MS, withdrawn.signal);
    this.redis.disconnect();
  }

  async #receiveAll(): Promise<void> {
    let [heardAt, renewedAt] = [Date.now(), 0];
    while (this.#open.size > 0 && !this.#ended.signal.aborted) {
      let received: [Buffer, Buffer] | null;
      try {
        if (Date.now() - renewedAt >= BEAT_MS && (await this.#renew())) renewedAt = Date.now();
        received = await this.redis.blpopBuffer(KEYS.inbox(this.#client), BEAT_MS / 4000);
        heardAt = Date.now();
      } catch (error) {
        if (error instanceof DojoError) throw error;
        if (isRefusal(error)) throw refusal(this.address, error);
        if (Date.now() - heardAt > PATIENCE_MS) throw this.#absent("has been unreachable for a minute", "Start it");
        this.#workerDueAt = Date.now() + PATIENCE_MS;
        this.#report(`waiting for Redis at ${this.address.shown}`);
        await pause(RETRY_MS, this.#ended.signal);
        continue;
      }
      if (received && !this.#ended.signal.aborted) this.#receive(received[1]);
    }
  }

  /** Renews each request, and submits each job that Redis does not have. False while there is no worker. */
  async #renew(): Promise<boolean> {
    const hasWorker = (await this.redis.exists(KEYS.presence)) === 1;
    this.#report(hasWorker ? undefined : "waiting for a worker, since none is running");
    if (hasWorker) this.#workerDueAt = Date.now() + PATIENCE_MS;
    else if (Date.now() > this.#workerDueAt) throw this.#absent("has no worker", "Start `dojo worker` with that URL");
    this.#hasBegun ||= hasWorker;
    if (this.#hasBegun) await Promise.all([...this.#open].map(([job, { encoded }]) => this.#keepQueued(job, encoded)));
    return hasWorker;
  }

  async #keepQueued(job: string, encoded: Buffer): Promise<void> {
    const { redis } = this;
    if ((await redis.expire(KEYS.request(job), LEASE_S)) === 0)
      await redis.set(KEYS.request(job), encoded, "EX", LEASE_S);
    const state = await this.#queue.getJobState(queued(job));
    if (state === "failed") {
      const reason = String((await this.#queue.getJob(queued(job)))?.failedReason).slice(0, 300);
      throw new DojoError("remote", `The workers could not finish a job: ${reason}.`, "Read the workers' output.");
    }
    // A job that has just ended has left its answer in the inbox.
    if (state !== "unknown" || (await redis.llen(KEYS.inbox(this.#client))) > 0) return;
    // If Redis has evicted the queue and kept the job, BullMQ would ignore the job as a duplicate.
    await this.#queue.remove(queued(job));
    const options = { jobId: queued(job), removeOnComplete: true, removeOnFail: { age: LEASE_S } };
    await this.#queue.add("trial", { job, client: this.#client }, options);
  }

  #receive(bytes: Buffer): void {
    const message = validate(messageSchema, decode(bytes));
    const remoteJob = this.#open.get(message.job)?.remoteJob;
    if (remoteJob === undefined) return;
    if (message.kind === "wants") {
      const key = KEYS.pack(message.request);
      // If the pack is lost on its way, the worker asks again.
      const send = async (pack: Buffer): Promise<void> => {
        await Promise.all([this.redis.rpush(key, pack), this.redis.expire(key, LEASE_S)]).catch((error) => {
          if (isRefusal(error)) throw refusal(this.address, error);
        });
      };
      remoteJob.pack(message.objects).then(send).catch(this.#fail);
    } else if (message.kind === "news") remoteJob.onProgress(message.worker, message.body);
    else {
      this.#open.delete(message.job);
      this.redis.del(KEYS.request(message.job)).catch(() => undefined);
      remoteJob.onAnswer(message.worker, message.body);
    }
  }

  #report(delay: string | undefined): void {
    if (delay !== this.#delay) this.watcher.onDelay(delay);
    this.#delay = delay;
  }

  #absent(problem: string, remedy: string): DojoError {
    return new DojoError("remote", `Redis at ${this.address.shown} ${problem}.`, `${remedy}, or leave out --remote.`);
  }
}
