import { CELLS, type Cell } from "../core/cells.ts";
import { CONFIRMED_E, eValue } from "../stats/e-value.ts";
import type { Tally } from "./evidence.ts";
import { failedOnCandidate, type Inquiry, type Purpose, runsOf, standings, statesOf } from "./inquiry.ts";

export const MOST_CONFIRMING_PAIRS = 30;
const MOST_RERUNS = 3;
const TIMEOUT_FACTOR = 5;
const SHORTEST_TIMEOUT_MS = 10_000;

export interface Limits {
  repeat: number;
  timeoutMs: number;
  outOfBudget: boolean;
}

export interface Step {
  purpose: Purpose;
  /** One cell for each tree to run. */
  cells: Cell[];
  timeoutMs: number;
  /** This pair and those like it that will follow, if each goes as the last did. */
  pairsExpected: number;
}

/** The next pair to run, or undefined when the judge has all it will get. */
export function plan(inquiry: Inquiry, limits: Limits): Step | undefined {
  const done = (purpose: Purpose): number => inquiry.pairs.filter((pair) => pair.purpose === purpose).length;
  const step = (purpose: Purpose, cells: readonly Cell[], pairsExpected: number): Step => ({
    purpose,
    cells: oneForEachTree(inquiry, cells),
    timeoutMs: purpose === "first" ? limits.timeoutMs : laterTimeoutMs(inquiry, limits.timeoutMs),
    pairsExpected,
  });
  if (inquiry.pairs.length > 0 && (limits.outOfBudget || nothingRuns(inquiry))) return undefined;
  if (done("first") < limits.repeat) return step("first", CELLS, limits.repeat - done("first"));

  const { broken, edited, fixed } = standings(inquiry);
  if (broken.confirmed.length > 0 && broken.open.length === 0 && !hasSharedFailure(inquiry)) return undefined;
  if (done("rerun") < MOST_RERUNS && hasSharedFailure(inquiry)) {
    return step("rerun", ["old/new", "new/new"], MOST_RERUNS - done("rerun"));
  }
  // Only a direction higher in the verdict table can overturn one that is confirmed.
  const open = [...broken.open];
  if (broken.confirmed.length === 0) open.push(...edited.open, ...(edited.confirmed.length > 0 ? [] : fixed.open));
  if (open.length === 0 || done("confirm") >= MOST_CONFIRMING_PAIRS) return undefined;
  const cells = open.flatMap(({ passesOn, failsOn }) => [passesOn, failsOn]);
  return step(
    "confirm",
    cells,
    open.map(winsNeeded).reduce((a, b) => Math.max(a, b)),
  );
}

/** The mishap that kept every run, in every cell, from testing anything. */
export function nothingRuns(inquiry: Inquiry): "not-found" | "no-tests" | "setup-failed" | undefined {
  const mishaps = CELLS.flatMap((cell) => runsOf(inquiry, cell)).map(({ mishap }) => mishap);
  return (["not-found", "no-tests", "setup-failed"] as const).find((kind) =>
    mishaps.every((mishap) => mishap === kind),
  );
}

/** A test has failed in every run on both sides, which two unlucky runs of a flaky test also do. */
function hasSharedFailure(inquiry: Inquiry): boolean {
  // Waiting out a hang three more times would cost the most and tell the least.
  if (runsOf(inquiry, "new/new").every(({ timedOut }) => timedOut)) return false;
  const neverPassed = (cell: Cell, test: string): boolean => !statesOf(inquiry, cell, test).includes("pass");
  return failedOnCandidate(inquiry).some((test) => neverPassed("old/new", test) && neverPassed("new/new", test));
}

function oneForEachTree({ cells: trees }: Inquiry, cells: readonly Cell[]): Cell[] {
  const wanted = new Set(cells.map((cell) => trees[cell]));
  return (["new/new", "old/old", "old/new", "new/old"] as const).filter((cell) => wanted.delete(trees[cell]));
}

function laterTimeoutMs({ pairs }: Inquiry, mostMs: number): number {
  const finished = pairs.flatMap(({ runs }) => [...runs.values()]).filter(({ timedOut }) => !timedOut);
  if (finished.length === 0) return mostMs;
  const longestMs = Math.max(...finished.map(({ durationMs }) => durationMs));
  return Math.min(mostMs, Math.max(SHORTEST_TIMEOUT_MS, TIMEOUT_FACTOR * longestMs));
}

function winsNeeded({ wins, losses }: Tally): number {
  let more = 1;
  while (eValue(wins + more, losses) < CONFIRMED_E) more++;
  return more;
}
