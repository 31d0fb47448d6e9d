import type { Cell } from "../core/cells.ts";
import type { Finding, Observation } from "../core/evidence.ts";
import type { Progress } from "../core/result.ts";
import { deriveSeed, shuffle } from "../stats/seeds.ts";
import type { Inquiry } from "./inquiry.ts";
import { learn } from "./learn.ts";
import { plan, type Step } from "./plan.ts";
import { progressOf } from "./progress.ts";

export interface RunOrder {
  cell: Cell;
  /** Counts from 1 within the trial. */
  pair: number;
  pairSeed: number;
  timeoutMs: number;
}

export interface Conduct {
  seed: number;
  /** How many of the seed's pairs earlier trials have used, so that each pair's seed is fresh. */
  firstPair: number;
  repeat: number;
  timeoutMs: number;
  outOfBudget(): boolean;
  run(order: RunOrder): Promise<Observation>;
  /** Sees the first pair before it counts. Returning false runs it again. */
  accept?(runs: ReadonlyMap<Cell, Observation>, order: Omit<RunOrder, "cell">): Promise<boolean>;
  onPair?(pairSeed: number, findings: Finding[]): void;
  onProgress?(progress: Progress): void;
}

/**
 * Runs pairs until the planner is done. Arms run one at a time, so that a port, a lock or a database that they share
 * cannot fake a result, and in random order, so that neither gains from going first.
 */
export async function conduct(inquiry: Inquiry, how: Conduct): Promise<void> {
  const next = (): Step | undefined => plan(inquiry, { ...how, outOfBudget: how.outOfBudget() });
  for (let step = next(); step !== undefined; step = next()) {
    const pairSeed = deriveSeed(how.seed, how.firstPair + inquiry.pairs.length);
    const order = { pair: inquiry.pairs.length + 1, pairSeed, timeoutMs: step.timeoutMs };
    const runs = new Map<Cell, Observation>();
    for (const cell of shuffle(step.cells, pairSeed)) {
      how.onProgress?.(progressOf(inquiry, step, cell, [...runs.values()]));
      runs.set(cell, await how.run({ ...order, cell }));
    }
    if (order.pair === 1 && (await how.accept?.(runs, order)) === false) continue;
    const byTree = new Map([...runs].map(([cell, run]) => [inquiry.cells[cell], run]));
    const findings = learn(inquiry, { purpose: step.purpose, seed: pairSeed, runs: byTree });
    how.onPair?.(pairSeed, findings);
  }
}
