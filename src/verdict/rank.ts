import type { RankedResult, TrialResult, Verdict } from "../core/result.ts";

const BEST_FIRST: Verdict[] = ["improved", "partial", "unchanged", "review", "inconclusive", "failing", "regressed"];

/** The best of some rivals' results, with all of them in order. A tie goes to the one that comes first. */
export function rank(results: readonly TrialResult[]): RankedResult {
  const candidates = results.toSorted(byMerit);
  const best = candidates[0] as TrialResult;
  return candidates.length === 1 ? best : { ...best, candidates };
}

export function byMerit(a: TrialResult, b: TrialResult): number {
  return BEST_FIRST.indexOf(a.verdict) - BEST_FIRST.indexOf(b.verdict) || a.diffSize - b.diffSize;
}
