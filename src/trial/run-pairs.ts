import { type Cell, sourceOf } from "../core/cells.ts";
import type { Finding, Observation } from "../core/evidence.ts";
import type { Progress } from "../core/result.ts";
import type { RunScope } from "../core/run-scope.ts";
import { deriveSeed } from "../stats/seeds.ts";
import { type PlannedPair, plan, planCrossed } from "../verdict/plan.ts";
import { scorePair } from "../verdict/score-pair.ts";
import type { Runs, TrialState } from "../verdict/trial-state.ts";
import { progressOf } from "./progress.ts";

export interface PairOrder {
  /** Counts from 1 within the trial. */
  pair: number;
  pairSeed: number;
  timeoutMs: number;
}

export interface RunOrder extends PairOrder {
  cell: Cell;
  scope?: RunScope;
  mayResume?: boolean;
}

/** What is known of one candidate, and the means to run its cells. */
export interface Candidate {
  state: TrialState;
  run(order: RunOrder): Promise<Observation>;
  /** Sees the first pair, by tree, before it counts. Returning false runs it again. */
  accept?(runs: ReadonlyMap<string, Observation>, order: PairOrder): Promise<boolean>;
  onPair?(number: number, pairSeed: number, findings: Finding[]): void;
}

export interface PairOptions {
  seed: number;
  /** How many of the seed's pairs earlier trials have used, so that each pair's seed is fresh. */
  firstPair: number;
  repeat: number;
  timeoutMs: number;
  outOfBudget(): boolean;
  onProgress?(progress: Progress): void;
}

interface CandidatePair {
  candidate: Candidate;
  step: PlannedPair;
  order: PairOrder;
  runs: Map<string, Observation>;
}

/**
 * Runs pairs until the planner is done with every candidate. Arms run one at a time, so that a port, a lock or a
 * database that they share cannot fake a result, and in random order, so that neither gains from going first.
 */
export async function runPairs(candidates: readonly Candidate[], options: PairOptions): Promise<void> {
  for (let pair = 1; ; ) {
    const number = options.firstPair + pair - 1;
    const pairSeed = deriveSeed(options.seed, number);
    const limits = { ...options, outOfBudget: options.outOfBudget() };
    const pairs = candidates.flatMap((candidate): CandidatePair[] => {
      const step = plan(candidate.state, limits);
      return step ? [{ candidate, step, order: { pair, pairSeed, timeoutMs: step.timeoutMs }, runs: new Map() }] : [];
    });
    if (pairs.length === 0) return;

    await runShuffled(pairs, ({ step }) => step, options);
    const shuffled = pairs.map(({ runs }) => new Set(runs.keys()));
    const firsts = pairs.filter(({ step }) => step.purpose === "first");
    for (const { candidate, runs } of firsts) {
      const { cells, knownBaseline } = candidate.state;
      if (knownBaseline && !runs.has(cells["old/old"])) runs.set(cells["old/old"], knownBaseline);
    }
    await runShuffled(firsts, ({ candidate, runs }) => planCrossed(candidate.state, runs), options);
    if (pair === 1 && !(await allAccept(pairs))) continue;

    for (const [at, { candidate, step, runs }] of pairs.entries()) {
      const findings = scorePair(candidate.state, { purpose: step.purpose, runs, shuffled: shuffled[at] ?? new Set() });
      candidate.onPair?.(number, pairSeed, findings);
    }
    pair++;
  }
}

async function runShuffled(
  pairs: readonly CandidatePair[],
  runsFor: (each: CandidatePair) => Runs,
  options: PairOptions,
): Promise<void> {
  // A pair that confirms nothing may run in any order, and this one shows the baseline before the candidate can spoil it.
  const baselineFirst = pairs.every(({ candidate: { state } }) => state.pairs.length + state.tallies.size === 0);
  const queue = pairs.flatMap((each, at) => {
    const { cells, scope, scopeByCell } = runsFor(each);
    // Candidates share their baseline's runs, so those take one place in the order between them.
    const rankOf = (cell: Cell): number =>
      baselineFirst && cell === "old/old"
        ? -1
        : deriveSeed(each.order.pairSeed, `${sourceOf(cell) === "old" ? "" : at} ${cell}`);
    return cells.map((cell) => ({ each, cell, scope: scopeByCell?.[cell] ?? scope, rank: rankOf(cell) }));
  });
  for (const { each, cell, scope } of queue.sort((a, b) => a.rank - b.rank)) {
    const { candidate, step, order, runs } = each;
    options.onProgress?.(progressOf(candidate.state, step, cell, [...runs.values()], pairs.length));
    runs.set(candidate.state.cells[cell], await candidate.run({ ...order, cell, scope, mayResume: step.mayResume }));
  }
}

async function allAccept(pairs: readonly CandidatePair[]): Promise<boolean> {
  for (const { candidate, runs, order } of pairs) if ((await candidate.accept?.(runs, order)) === false) return false;
  return true;
}
