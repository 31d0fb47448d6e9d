import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Budget } from "../../src/agent/budget.ts";
import { usedIn } from "../../src/agent/trace.ts";

const LIMITS = { turns: 10, tokens: 1000, timeMs: 100_000 };
const MARKS = [0.7, 0.9];
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test.each([
  [{ turns: 6, tokens: 699, timeMs: 69_000 }, undefined],
  [{ turns: 7, tokens: 0, timeMs: 0 }, "7 of 10 turns used. Work toward a change that can be tested."],
  [{ turns: 7, tokens: 900, timeMs: 0 }, "900 of 1000 tokens used. Finish now. What you have changed will be tested."],
  [{ turns: 0, tokens: 0, timeMs: 80_000 }, "80 of 100 seconds used. Work toward a change that can be tested."],
])("the warning for %o names the part that is most used", (used, warning) => {
  expect(new Budget(LIMITS, used).warning(MARKS)).toBe(warning);
  expect(new Budget(LIMITS, used).warning([])).toBeUndefined();
});

test("a turn is refused before it would overspend", () => {
  const budget = new Budget(LIMITS);
  budget.spend(9, 900);
  expect([budget.exhausted(100), budget.exhausted(101)]).toEqual([undefined, "tokens"]);
  budget.spend(1, 0);
  expect(budget.exhausted()).toBe("turns");
  vi.advanceTimersByTime(100_000);
  expect(budget.exhausted()).toBe("time");
});

test("a share is of what is left, has all of the time, and spends from the whole", () => {
  const whole = new Budget(LIMITS, { turns: 3, tokens: 200, timeMs: 40_000 });
  const half = whole.share(0.5);
  expect(half.limits).toEqual({ turns: 3, tokens: 400, timeMs: 60_000 });
  half.share(0.5).spend(1, 50);
  expect(whole.used).toMatchObject({ turns: 4, tokens: 250 });
});

test("timed work is told when time runs out, or the user interrupts", async () => {
  const user = new AbortController();
  const after = (event) =>
    new Budget(LIMITS).timed(user.signal, async (signal) => {
      event();
      return signal.aborted;
    });
  expect(await after(() => vi.advanceTimersByTime(99_999))).toBe(false);
  expect(await after(() => vi.advanceTimersByTime(100_000))).toBe(true);
  expect(await after(() => user.abort())).toBe(true);
  expect(vi.getTimerCount()).toBe(0);
});

test("a trace counts every actor's tokens, and the time of each attempt's slowest proposer", () => {
  const model = (actor, latencyMs) => ({ type: "model", actor, latencyMs, inputTokens: 10, outputTokens: 1 });
  const proposal = (actor, latencyMs) => ({ type: "proposal", actor, latencyMs });
  const first = [model("1.1", 5), proposal("1.1", 10), model("1.2.1", 900), proposal("1.2", 1000)];
  const interruptedThenCrashed = [proposal("2.1", 200), model("2.1", 30)];
  expect(usedIn([...first, ...interruptedThenCrashed])).toEqual({ turns: 3, tokens: 33, timeMs: 1230 });
});
