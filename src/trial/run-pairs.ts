import { type Cell, sourceOf } from "../core/cells.ts";
import type { Finding, Observation } from "../core/evidence.ts";
import type { Progress } from "../core/result.ts";
import { deriveSeed } from "../stats/seeds.ts";
import { type PlannedPair, plan, planCrossed, type Runs } from "../verdict/plan.ts";
import { scorePair } from "../verdict/score-pair.ts";
import type { TrialState } from "../verdict/trial-state.ts";
import { progressOf } from "./progress.ts";

export interface PairOrder {
  /** Counts from 1 within the trial. */
  pair: number;
  pairSeed: number;
  timeoutMs: number;
}

export interface RunOrder extends PairOrder {
  cell: Cell;
  scope?: ReadonlySet<string>;
}

/** One candidate's inquiry, and the means to pursue it. */
export interface Subject {
  inquiry: TrialState;
  run(order: RunOrder): Promise<Observation>;
  /** Sees the first pair, by tree, before it counts. Returning false runs it again. */
  accept?(runs: ReadonlyMap<string, Observation>, order: PairOrder): Promise<boolean>;
  onPair?(number: number, pairSeed: number, findings: Finding[]): void;
}

export interface Conduct {
  seed: number;
  /** How many of the seed's pairs earlier trials have used, so that each pair's seed is fresh. */
  firstPair: number;
  repeat: number;
  timeoutMs: number;
  outOfBudget(): boolean;
  onProgress?(progress: Progress): void;
}

interface Turn {
  subject: Subject;
  step: PlannedPair;
  order: PairOrder;
  runs: Map<string, Observation>;
}

/**
 * Runs pairs until the planner is done with every candidate. Arms run one at a time, so that a port, a lock or a
 * database that they share cannot fake a result, and in random order, so that neither gains from going first.
 */
export async function runPairs(subjects: readonly Subject[], how: Conduct): Promise<void> {
  for (let pair = 1; ; ) {
    const number = how.firstPair + pair - 1;
    const pairSeed = deriveSeed(how.seed, number);
    const limits = { ...how, outOfBudget: how.outOfBudget() };
    const turns = subjects.flatMap((subject): Turn[] => {
      const step = plan(subject.inquiry, limits);
      return step ? [{ subject, step, order: { pair, pairSeed, timeoutMs: step.timeoutMs }, runs: new Map() }] : [];
    });
    if (turns.length === 0) return;

    await runShuffled(turns, ({ step }) => step, how);
    const shuffled = turns.map(({ runs }) => new Set(runs.keys()));
    const firsts = turns.filter(({ step }) => step.purpose === "first");
    for (const { subject, runs } of firsts) {
      const { cells, knownBaseline } = subject.inquiry;
      if (knownBaseline && !runs.has(cells["old/old"])) runs.set(cells["old/old"], knownBaseline);
    }
    await runShuffled(firsts, ({ subject, runs }) => planCrossed(subject.inquiry, runs), how);
    if (pair === 1 && !(await allAccept(turns))) continue;

    for (const [at, { subject, step, runs }] of turns.entries()) {
      const findings = scorePair(subject.inquiry, { purpose: step.purpose, runs, shuffled: shuffled[at] ?? new Set() });
      subject.onPair?.(number, pairSeed, findings);
    }
    pair++;
  }
}

async function runShuffled(turns: readonly Turn[], runsFor: (turn: Turn) => Runs, how: Conduct): Promise<void> {
  const queue = turns.flatMap((turn, at) => {
    const { cells, scope } = runsFor(turn);
    // Candidates share their baseline's runs, so those take one place in the order between them.
    const rankOf = (cell: Cell): number =>
      deriveSeed(turn.order.pairSeed, `${sourceOf(cell) === "old" ? "" : at} ${cell}`);
    return cells.map((cell) => ({ turn, cell, scope, rank: rankOf(cell) }));
  });
  for (const { turn, cell, scope } of queue.sort((a, b) => a.rank - b.rank)) {
    const { subject, step, order, runs } = turn;
    how.onProgress?.(progressOf(subject.inquiry, step, cell, [...runs.values()], turns.length));
    runs.set(subject.inquiry.cells[cell], await subject.run({ ...order, cell, scope }));
  }
}

async function allAccept(turns: readonly Turn[]): Promise<boolean> {
  for (const { subject, runs, order } of turns) if ((await subject.accept?.(runs, order)) === false) return false;
  return true;
}
