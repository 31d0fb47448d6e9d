import { sourceOf } from "../core/cells.ts";
import type { Observation } from "../core/evidence.ts";
import { listScope, type RunScope } from "../core/run-scope.ts";
import type { TestId } from "../core/test-id.ts";
import { filesOf } from "../git/reader.ts";
import type { TrialState } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import { missingImports } from "./missing-imports.ts";
import type { TrialRecord } from "./record.ts";
import { fromRoot, learnUnits } from "./run-command.ts";
import type { RunOrder } from "./run-pairs.ts";
import type { Run, RunOutcome, RunRequest } from "./run-request.ts";
import type { StageHooks } from "./stage.ts";
import { runThrough } from "./stages/index.ts";

/** Why a cell's latest failing run failed, with paths from the root. Only the log is redacted yet. */
export interface CellFailure {
  log: string;
  messages: Map<TestId, string>;
}

export type CellOrder = RunOrder & Pick<RunRequest, "isRetry" | "isolation" | "withoutProbes">;

/** Runs the cells that the planner asks for, and stores each run as it ends. */
export class CellRunner {
  /** By the cell's tree. */
  readonly failures = new Map<string, CellFailure>();
  readonly #run: Run;

  constructor(
    private readonly trial: PreparedTrial,
    private readonly hooks: readonly StageHooks[],
    private readonly state: TrialState,
    private readonly record: TrialRecord,
  ) {
    this.#run = runThrough(trial, hooks);
    learnUnits(trial.context, state.knownBaseline?.tests.keys() ?? []);
  }

  async run(order: CellOrder): Promise<Observation> {
    const { spec, context } = this.trial;
    const { cell, scope, pair, pairSeed } = order;
    const outcome = await this.#sharedOrFresh(order);
    for (const { onRun } of this.hooks) await onRun?.(sourceOf(cell), outcome);
    const logs: string[] = [];
    for (const { run, ...filed } of outcome.processes) {
      const log = await context.redact(run.output);
      this.record.addRun({ ...run, pair, pairSeed, cell, scope: scope ? listScope(scope) : null, ...filed, log });
      logs.push(log);
    }
    // A fault can make any step fail.
    const observation = this.state.underFaults ? { ...outcome.observation, certain: undefined } : outcome.observation;
    if (outcome.processes.every(({ passed }) => passed)) return observation;

    const [log = "", tree] = [logs[0], this.state.cells[cell]];
    const relative = (text: string): string => fromRoot(context, sourceOf(cell), text);
    const messages = this.failures.get(tree)?.messages ?? new Map<TestId, string>();
    for (const [test, message] of outcome.messages) messages.set(test, relative(message));
    this.failures.set(tree, { log: relative(log), messages });
    if (tree !== spec.inputs.cells["old/new"]) return observation;
    return { ...observation, missingImport: await missingImports(outcome, log, spec, context.checkout.reader) };
  }

  async #sharedOrFresh({ cell, ...order }: CellOrder): Promise<RunOutcome> {
    const { spec, context } = this.trial;
    const request = { ...order, side: sourceOf(cell), tree: spec.inputs.cells[cell] };
    if (request.side === "new" || spec.inputs.rivals === 1) return this.#fresh(request);
    const { baselineRuns, realityPair, fallbacks } = context;
    const {
      pairSeed,
      tree,
      scope,
      mayResume,
      isolation = realityPair.isolation,
      withoutProbes = fallbacks.withoutProbes,
    } = request;
    const scopeKey = scope && listScope(scope).sort();
    const key = JSON.stringify([
      pairSeed,
      this.record.baselineKey,
      tree,
      scopeKey,
      mayResume,
      isolation,
      withoutProbes,
    ]);
    for (const stale of baselineRuns.keys()) if (!stale.startsWith(`[${pairSeed},`)) baselineRuns.delete(stale);
    const outcome = baselineRuns.get(key) ?? (await this.#fresh(request));
    baselineRuns.set(key, outcome);
    return outcome;
  }

  /** Where the units asked for exist only on the other side, the run shows that without starting the command. */
  async #fresh(request: RunRequest): Promise<RunOutcome> {
    const { scope, tree } = request;
    if (scope === undefined || !(await this.#lacksAll(scope, tree))) return this.#run(request);
    const outcome = await this.#run({ ...request, scope: { ...scope, units: new Set() } });
    return { ...outcome, observation: { ...outcome.observation, scope } };
  }

  async #lacksAll({ units }: RunScope, tree: string): Promise<boolean> {
    const { baseline, candidate } = this.trial.spec.inputs;
    const has = async (at: string, unit: string): Promise<boolean> =>
      (await filesOf(this.trial.context.checkout.reader, at).id(unit)) !== undefined;
    for (const unit of units) {
      const isTracked = (await has(baseline.tree, unit)) || (await has(candidate.tree, unit));
      if (!isTracked || (await has(tree, unit))) return false;
    }
    return true;
  }
}
