import { type Cell, type Side, sourceOf } from "../core/cells.ts";
import { CELL_OF, cellKeys } from "../core/contest.ts";
import { fileOfTest, isAside, nameOfTest, type Observation, PROBES } from "../core/evidence.ts";
import { filesOf } from "../git/reader.ts";
import { addRun } from "../store/runs.ts";
import { isGreen } from "../verdict/test-states.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { Executed } from "./executor.ts";
import { missingImports } from "./missing-imports.ts";
import { type Observed, observeTree, type Rig } from "./observe.ts";
import type { RunOrder } from "./run-pairs.ts";

/** Why a tree's latest failing run failed, with paths from the root. Only the log is redacted yet. */
export interface Failure {
  log: string;
  messages: Map<string, string>;
}

export interface RunnerParts extends Rig {
  trialId: string;
  checkout: Checkout;
  /** The baseline's runs in the present pair, which rival candidates share where `baselineKey` is the same. */
  sharedRuns: Map<string, Observed>;
  baselineKey: string;
}

/** Carries out the planner's orders, and stores each run as it ends. */
export class Runner {
  readonly failures = new Map<string, Failure>();
  /** The held-out checks that have run at least once. */
  readonly workingChecks = new Set<string>();

  /** For each side, how often each fault has fired. */
  readonly fired: Record<Side, number[]> = { old: [], new: [] };

  readonly probesSaid = new Map<string, Partial<Record<Side, string>>>();

  constructor(private readonly parts: RunnerParts) {}

  async run(order: RunOrder): Promise<Observation> {
    const { trial, checkout, executor, redact, trialId } = this.parts;
    const { cell, scope, pair, pairSeed } = order;
    const tree = cellKeys(trial.question)[cell];
    const { main, control, observation } = await this.#sharedOrFresh(order);
    for (const { id } of trial.heldOut)
      if (/^(?:pass|fail)$/.test(observation.tests.get(id) ?? "")) this.workingChecks.add(id);
    if (main === undefined) return observation;
    for (const [test, message] of main.messages) {
      if (fileOfTest(test) === PROBES)
        this.probesSaid.set(nameOfTest(test), {
          ...this.probesSaid.get(nameOfTest(test)),
          [sourceOf(cell)]: (await redact(message)).trim().slice(0, 200),
        });
    }
    const fired = this.fired[sourceOf(cell)];
    for (const [at, times] of (main.fired ?? []).entries()) fired[at] = (fired[at] ?? 0) + times;

    const store = async ({ run }: Executed, at: Cell, passed: boolean): Promise<string> => {
      const log = await redact(run.output);
      addRun(checkout.store, trialId, {
        ...run,
        pair,
        pairSeed,
        cell: at,
        scope: scope ? [...scope] : null,
        passed,
        log,
      });
      return log;
    };
    const passed = isGreen(trial.heldOut.length === 0 ? observation : { ...observation, tests: main.tests });
    const log = await store(main, cell, control ? main.run.exitCode === 0 : passed);
    if (control) await store(control, CELL_OF.nothing, control.run.exitCode === 0);
    if (passed) return observation;
    const relative = (text: string): string => executor.fromRoot(text, sourceOf(cell));
    const messages = this.failures.get(tree)?.messages ?? new Map<string, string>();
    for (const [test, message] of main.messages) messages.set(test, relative(message));
    this.failures.set(tree, { log: relative(log), messages });
    if (tree !== trial.question.cells["old/new"]) return observation;
    return { ...observation, missingImport: await missingImports(main, log, trial, checkout.reader) };
  }

  async #sharedOrFresh({ cell, scope, pairSeed, timeoutMs }: RunOrder): Promise<Observed> {
    const { trial, realityPair, sharedRuns, baselineKey } = this.parts;
    const [side, tree] = [sourceOf(cell), trial.question.cells[cell]];
    const key = JSON.stringify([
      pairSeed,
      baselineKey,
      tree,
      scope && [...scope].sort(),
      realityPair.stage.isolation,
      realityPair.stage.usesProbes,
    ]);
    const isShared = side === "old" && trial.question.rivals > 1;
    const shared = isShared ? sharedRuns.get(key) : undefined;
    if (shared !== undefined) return shared;

    const nothingToRun =
      scope !== undefined &&
      (await this.#lacksAll(
        [...scope].filter((file) => !isAside(file)),
        tree,
      ));
    const observed = await observeTree(this.parts, { side, tree, pairSeed, timeoutMs }, scope, nothingToRun);
    for (const stale of sharedRuns.keys()) if (!stale.startsWith(`[${pairSeed},`)) sharedRuns.delete(stale);
    if (isShared) sharedRuns.set(key, observed);
    return observed;
  }

  /** The files exist only on the other side, so there is nothing to run. */
  async #lacksAll(files: readonly string[], tree: string): Promise<boolean> {
    const { checkout, trial } = this.parts;
    const has = async (at: string, file: string): Promise<boolean> =>
      (await filesOf(checkout.reader, at).id(file)) !== undefined;
    for (const file of files) {
      const isTracked =
        (await has(trial.question.baseline.tree, file)) || (await has(trial.question.candidate.tree, file));
      if (!isTracked || (await has(tree, file))) return false;
    }
    return true;
  }
}
