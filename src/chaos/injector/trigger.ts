import type { Selection } from "../../config/values.ts";
import { deriveSeed, SEED_LIMIT } from "../../stats/seeds.ts";

/** Decides which events a fault takes, and counts them. The nth event has the same fate on both arms of a pair. */
export class Trigger {
  fired = 0;
  #events = 0;

  constructor(
    private readonly selection: Selection,
    private readonly seed: number,
    readonly most: number,
  ) {}

  /** Whether it takes the next event. The fault calls `fire` once it has really had its effect. */
  takesNext(): boolean {
    return this.takes(++this.#events) && this.fired < this.most;
  }

  /** Counts from 1. A probability takes the place of `first`. */
  takes(event: number): boolean {
    const { first = Number.POSITIVE_INFINITY, after = 0, probability } = this.selection;
    return (
      event > after && (probability === undefined ? event <= after + first : this.chance(`${event}`) < probability)
    );
  }

  /** From 0 up to 1. */
  chance(label: string): number {
    return deriveSeed(this.seed, label) / SEED_LIMIT;
  }

  fire(): void {
    this.fired++;
  }
}
