import type { SolveLimits, StopReason } from "../core/solve.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** What is left of a solve's limits. A share of it is a budget too, and spends from this one. */
export class Budget {
  readonly #spent: Pick<SolveLimits, "turns" | "tokens">;
  readonly #startedAt: number;

  constructor(
    readonly limits: SolveLimits,
    used: SolveLimits = { turns: 0, tokens: 0, timeMs: 0 },
    private readonly parent?: Budget,
  ) {
    this.#spent = { turns: used.turns, tokens: used.tokens };
    this.#startedAt = Date.now() - used.timeMs;
  }

  get used(): SolveLimits {
    return { ...this.#spent, timeMs: Date.now() - this.#startedAt };
  }

  get left(): SolveLimits {
    const [{ turns, tokens, timeMs }, used] = [this.limits, this.used];
    return { turns: turns - used.turns, tokens: tokens - used.tokens, timeMs: timeMs - used.timeMs };
  }

  spend(turns: number, tokens: number): void {
    this.#spent.turns += turns;
    this.#spent.tokens += tokens;
    this.parent?.spend(turns, tokens);
  }

  /** Time is not divided, since those who share it run side by side. */
  share(part: number): Budget {
    const { turns, tokens, timeMs } = this.left;
    return new Budget({ turns: Math.floor(turns * part), tokens: Math.floor(tokens * part), timeMs }, undefined, this);
  }

  /** Runs some work with a signal that fires with the given one, or when time runs out. */
  async timed<T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, signal.aborted ? 0 : Math.min(Math.max(0, this.left.timeMs), LONGEST_TIMER_MS));
    signal.addEventListener("abort", end);
    try {
      return await work(ending.signal);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
    }
  }

  /** What has run out, given that the next turn needs so many tokens. */
  exhausted(nextTokens = 1): Extract<StopReason, "turns" | "tokens" | "time"> | undefined {
    const { turns, tokens, timeMs } = this.left;
    return timeMs <= 0 ? "time" : turns <= 0 ? "turns" : tokens < nextTokens ? "tokens" : undefined;
  }

  /** For the part that is most used, once it is past one of the marks. */
  warning(marks: readonly number[]): string | undefined {
    const { used, limits } = this;
    const [name = "turns"] = (["turns", "tokens", "timeMs"] as const).toSorted(
      (a, b) => used[b] / limits[b] - used[a] / limits[a],
    );
    const passed = marks.filter((mark) => used[name] / limits[name] >= mark).length;
    if (passed === 0) return undefined;
    const [unit, scale] = name === "timeMs" ? ["seconds", 1000] : [name, 1];
    const advice =
      passed === marks.length
        ? "Finish now. What you have changed will be tested."
        : "Work toward a change that can be tested.";
    return `${Math.round(used[name] / scale)} of ${Math.round(limits[name] / scale)} ${unit} used. ${advice}`;
  }
}
