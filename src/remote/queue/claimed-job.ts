import type { Redis } from "ioredis";
import { freshId } from "../../core/digest.ts";
import { interrupted } from "../../core/errors.ts";
import { isRefusal, pause } from "./connection.ts";
import { BEAT_MS, decode, encode, KEYS, LARGEST_PACK_BYTES, LEASE_S, malformed, type Ticket } from "./wire.ts";

const RETRY_MS = 100;
const FIRST_PATIENCE_MS = 5000;

/** One job, as its worker sees it. */
export class ClaimedJob {
  constructor(
    private readonly redis: Redis,
    private readonly ticket: Ticket,
    private readonly worker: string,
    /** Given when the job is no longer this worker's. */
    readonly signal: AbortSignal,
  ) {}

  /** Not yet validated. */
  async request(): Promise<unknown> {
    const bytes = await this.#persist(() => this.redis.getBuffer(KEYS.request(this.ticket.job)));
    if (bytes === null) throw interrupted();
    return decode(bytes);
  }

  /** A pack of some of these Git objects, the first at least. */
  async fetch(objects: readonly string[]): Promise<Buffer> {
    const request = freshId();
    // A restart of Redis may swallow the question or its reply.
    for (let patienceMs = FIRST_PATIENCE_MS; ; patienceMs *= 2) {
      const message = this.#encode({ kind: "wants", request, objects });
      await this.#persist(() => this.#post(message));
      for (const deadline = Date.now() + patienceMs; Date.now() < deadline; ) {
        const pack = (await this.#persist(() => this.redis.blpopBuffer(KEYS.pack(request), BEAT_MS / 2000)))?.[1];
        if (pack && pack.length > LARGEST_PACK_BYTES) throw malformed("a pack of objects is too large");
        if (pack) return pack;
      }
    }
  }

  /** Whether Redis took it. Progress is not worth waiting for. */
  async tell(body: unknown): Promise<boolean> {
    try {
      await this.#post(this.#encode({ kind: "news", body }));
      return true;
    } catch {
      return false;
    }
  }

  async answer(body: unknown): Promise<void> {
    const message = this.#encode({ kind: "answer", body });
    await this.#persist(() => this.#post(message));
  }

  #encode(content: object): Buffer {
    return encode({ ...content, job: this.ticket.job, worker: this.worker });
  }

  async #post(message: Buffer): Promise<void> {
    const inbox = KEYS.inbox(this.ticket.client);
    await Promise.all([this.redis.rpush(inbox, message), this.redis.expire(inbox, LEASE_S)]);
  }

  /** Waits out a lost connection. */
  async #persist<T>(command: () => Promise<T>): Promise<T> {
    while (!this.signal.aborted) {
      try {
        return await command();
      } catch (error) {
        if (isRefusal(error)) throw error;
        await pause(RETRY_MS, this.signal);
      }
    }
    throw interrupted();
  }
}
