import type { Trace } from "./trace.ts";

/** A snapshot is never waited for, and takes at most this share of the time. */
const SHARE_OF_TIME = 0.1;

type Snapshot = () => Promise<string>;

/** Saves a proposer's files as it goes, so that a crash loses little. */
export class Checkpoints {
  #tree: string;
  #timer: NodeJS.Timeout | undefined;
  #taking: Promise<void> | undefined;
  #isDue = false;
  #notBefore = 0;

  constructor(
    private readonly actor: string,
    private snapshot: Snapshot,
    private readonly trace: Trace,
    start: string,
  ) {
    this.#tree = start;
  }

  /** Says that files may have changed. */
  readonly touched = (): void => {
    this.#isDue = true;
    if (this.#taking) return;
    this.#timer ??= setTimeout(
      () => {
        this.#timer = undefined;
        this.#taking = this.#take();
      },
      Math.max(0, this.#notBefore - Date.now()),
    );
  };

  /** The latest work is now elsewhere, as with a sub-agent. Once this resolves, the former place is no longer read. */
  async follow(snapshot: Snapshot): Promise<void> {
    this.snapshot = snapshot;
    await this.#taking;
  }

  /** Ends them, and gives the files as they are now. */
  async finish(): Promise<string> {
    this.#isDue = false;
    clearTimeout(this.#timer);
    await this.#taking;
    return this.snapshot();
  }

  async #take(): Promise<void> {
    const startedAt = Date.now();
    this.#isDue = false;
    // A file may vanish while Git reads it. The next one will do.
    const tree = await this.snapshot().catch(() => this.#tree);
    if (tree !== this.#tree) await this.trace.add(this.actor, { type: "checkpoint", tree }).catch(() => undefined);
    this.#tree = tree;
    this.#notBefore = startedAt + (Date.now() - startedAt) / SHARE_OF_TIME;
    this.#taking = undefined;
    if (this.#isDue) this.touched();
  }
}
