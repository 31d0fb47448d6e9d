import type { Difference, Finding } from "../core/evidence.ts";
import { eValue, missesToRuleOut } from "../stats/e-value.ts";

const HOPELESS_E = 0.2;
const PROMISING_E = 2;
const PAIRS_TO_SHOW_PROMISE = 10;
const LEAST_PAIRS_TO_OUTDATE = 5;
const LEAST_PAIRS_TO_MEASURE = 5;

/** A difference, with all that is known of it from this trial and earlier ones on the same question. */
export interface Tally extends Difference {
  wins: number;
  losses: number;
  pairs: number;
  /** It shows in this trial. Earlier evidence counts only then, since the world outside may have changed. */
  seen: boolean;
  pairsUnseen: number;
  /** This trial has selected it, or has run a pair for it. */
  isCurrent: boolean;
  /** The e-value of its earlier rounds, each of which ended with its being set aside. It is at most 1. */
  earlierE: number;
  /** Whether it shows in a narrowed run, once one has been tried. */
  reach?: "narrow" | "wide";
}

export type Tallies = Map<string, Tally>;

export function keyOf({ kind, test }: Difference): string {
  return JSON.stringify([kind, test.kind, test.unit, test.name]);
}

export function addFinding(tallies: Tallies, finding: Finding, when: "earlier" | "now"): void {
  const { outcome, ...difference } = finding;
  const key = keyOf(difference);
  const [tally, isCurrent] = [tallies.get(key), when === "now"];
  if (outcome === "selected" && (tally === undefined || isSetAside(tally))) {
    // A new round multiplies the e-value of the old ones, so asking again buys no luck.
    const earlierE = tally ? Math.min(1, eOf(tally)) : 1;
    tallies.set(key, {
      ...difference,
      wins: 0,
      losses: 0,
      pairs: 0,
      seen: isCurrent,
      pairsUnseen: 0,
      isCurrent,
      earlierE,
    });
  }
  if (outcome === "renamed") tallies.delete(key);
  if (tally === undefined || outcome === "selected" || outcome === "renamed" || isSetAside(tally)) return;
  if (outcome === "outdated") {
    tallies.delete(key);
    return;
  }
  tally.isCurrent ||= isCurrent;
  tally.pairs++;
  if (outcome === "win") tally.wins++;
  if (outcome === "loss") tally.losses++;
  if (when === "now" && outcome === "win") tally.seen = true;
  if (when === "now" && !tally.seen) tally.pairsUnseen++;
}

function eOf({ wins, losses, earlierE }: Tally): number {
  return earlierE * eValue(wins, losses);
}

/** An earlier trial set it aside, and this one has not taken it up. */
export function isDormant(tally: Tally): boolean {
  return !tally.isCurrent && isSetAside(tally);
}

export function isSetAside(tally: Tally): boolean {
  // A metric is noisy, and both its directions are tried unseen, so one early pair must not end either.
  const isMetric = tally.kind === "better" || tally.kind === "worse";
  if (isMetric && tally.pairs < LEAST_PAIRS_TO_MEASURE) return false;
  const e = eValue(tally.wins, tally.losses);
  return (isMetric && tally.wins === 0) || e < HOPELESS_E || (tally.pairs >= PAIRS_TO_SHOW_PROMISE && e < PROMISING_E);
}

/** An earlier trial's difference has stayed away for longer than its own rate allows. */
export function isOutdated(tally: Tally): boolean {
  if (tally.seen || tally.wins === 0 || isSetAside(tally)) return false;
  const rate = tally.wins / (tally.pairs - tally.pairsUnseen + 1);
  return tally.pairsUnseen >= Math.max(LEAST_PAIRS_TO_OUTDATE, missesToRuleOut(rate));
}

/** Where the evidence stands for the differences of one direction. */
export interface Standing {
  /** The mean over every selected test, so that selecting many buys no luck. */
  e: number;
  confirmed: Tally[];
  open: Tally[];
  setAside: Tally[];
}

export function standingOf(tallies: readonly Tally[], bar: number): Standing {
  const e = tallies.reduce((sum, tally) => sum + eOf(tally), 0) / Math.max(1, tallies.length);
  const strong = (tally: Tally): boolean => tally.seen && eOf(tally) >= bar;
  const decided = e >= bar && tallies.some(strong);
  const standing: Standing = { e, confirmed: [], open: [], setAside: [] };
  for (const tally of tallies) {
    if (decided && strong(tally)) standing.confirmed.push(tally);
    else if (isSetAside(tally) || (decided && tally.pairs >= PAIRS_TO_SHOW_PROMISE)) standing.setAside.push(tally);
    else standing.open.push(tally);
  }
  return standing;
}
