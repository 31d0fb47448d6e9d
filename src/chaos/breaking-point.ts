import type { ArmSweep, SweepRange, SweepSample } from "../core/chaos.ts";

const VOTES_WHEN_NOISY = 5;

/** One run at a value. `reached` is false where some fault never fired. Undefined once no more runs may start. */
export type Try = (value: number) => Promise<{ passed: boolean; reached: boolean } | undefined>;

class Stopped extends Error {}

/**
 * Bisects for the value at which an arm starts to fail, then tries both sides of it again. If either goes the other way,
 * the search is repeated with a majority of runs at each value.
 */
export async function findBreak({ from, to, step }: SweepRange, attempt: Try): Promise<ArmSweep> {
  const last = Math.ceil(Number(((to - from) / step).toFixed(9)));
  const valueAt = (index: number): number => Math.min(to, Number((from + index * step).toFixed(9)));
  const samples: SweepSample[] = [];
  let everReached = false;
  const passes = async (index: number, votes: number): Promise<boolean> => {
    const value = valueAt(index);
    const tally = (passed: boolean): number =>
      samples.filter((sample) => sample.value === value && sample.passed === passed).length;
    while (Math.max(tally(true), tally(false)) <= votes / 2) {
      const run = await attempt(value);
      if (run === undefined) throw new Stopped();
      everReached ||= run.reached;
      samples.push({ value, passed: run.passed });
    }
    return tally(true) > tally(false);
  };
  const search = async (votes: number): Promise<Omit<ArmSweep, "noisy" | "probes"> & { edges: number[] }> => {
    let [low, high] = [0, last];
    const [atLow, atHigh] = [await passes(low, votes), await passes(high, votes)];
    if (atLow === atHigh)
      return { shape: !atLow ? "fails" : everReached ? "holds" : "unreached", breaksAt: null, edges: [low, high] };
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if ((await passes(middle, votes)) === atLow) low = middle;
      else high = middle;
    }
    return { shape: atLow ? "fails-from" : "fails-up-to", breaksAt: valueAt(atLow ? high : low), edges: [low, high] };
  };

  const isNoisy = (): boolean => samples.some((a) => samples.some((b) => a.value === b.value && a.passed !== b.passed));
  try {
    const { edges, ...found } = await search(1);
    for (const index of edges) await passes(index, 2);
    const { shape, breaksAt } = isNoisy() ? await search(VOTES_WHEN_NOISY) : found;
    return { shape, breaksAt, noisy: isNoisy(), probes: samples };
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return { shape: "unfinished", breaksAt: null, noisy: isNoisy(), probes: samples };
  }
}

/** Where two arms are likeliest to differ: midway between their breaking points, else at the end that is worse. */
export function tellingValue({ from, to, step }: SweepRange, arms: readonly ArmSweep[]): number {
  const lowIsHarsh = arms.some(({ shape }) => shape === "fails-up-to");
  const [mild, harsh] = lowIsHarsh ? [to, from] : [from, to];
  const [a = harsh, b = harsh] = arms.map(({ shape, breaksAt }) => breaksAt ?? (shape === "fails" ? mild : harsh));
  const [weaker, sturdier] = Math.abs(a - mild) < Math.abs(b - mild) ? [a, b] : [b, a];
  return Number((weaker + Math.trunc((sturdier - weaker) / 2 / step) * step).toFixed(9));
}
