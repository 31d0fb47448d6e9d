/**
 * A mixture of likelihood ratios against "either direction is equally likely". Under that null it is a martingale with
 * mean 1, so by Ville's inequality it ever reaches 1/a with probability at most a, however long one keeps looking
 * (Ramdas, Grünwald, Vovk and Shafer, "Game-theoretic statistics and safe anytime-valid inference", 2023).
 */
const ALTERNATIVES = [
  { winRate: 1, weight: 0.5 },
  { winRate: 0.9, weight: 0.3 },
  { winRate: 0.75, weight: 0.2 },
];

const SIGNIFICANCE = 0.05;
export const CONFIRMED_E = 1 / SIGNIFICANCE;

export function eValue(wins: number, losses: number): number {
  return ALTERNATIVES.reduce(
    (sum, { winRate, weight }) => sum + weight * (2 * winRate) ** wins * (2 * (1 - winRate)) ** losses,
    0,
  );
}

/** One minus an anytime-valid p-value. */
export function confidenceOf(e: number): number {
  return 1 - 1 / e;
}

/** How many misses in a row rule out an event of the given rate. */
export function missesToRuleOut(rate: number): number {
  return Math.ceil(Math.log(SIGNIFICANCE) / Math.log(1 - rate));
}
