import type { Side } from "../../core/cells.ts";
import { filesOf } from "../../git/reader.ts";
import type { Reality } from "../../reality/reality.ts";
import type { DirectRun } from "../../steps/direct-run.ts";
import { StepHistory } from "../../steps/history.ts";
import { hasOwnScriptShell } from "../../steps/own-shell.ts";
import { planSteps } from "../../steps/plan.ts";
import type { StepPlan } from "../../steps/step.ts";
import type { PreparedTrial } from "../context.ts";

/** What a trial knows of the command's steps on one tree. */
export interface TreeMemory {
  plan: Promise<StepPlan | undefined>;
  history: StepHistory;
  /** The tiers in which the output of its early steps has been offered for keeping. */
  keptIn: Set<string>;
  /** By the tier and by whether the probes were on. Null where the tests cannot start directly. */
  directRuns: Map<string, DirectRun | null>;
}

/** Rival candidates share the baseline's reality, and with it what has run there. */
const memories = new WeakMap<Reality, Map<string, TreeMemory>>();

export function memoryOf({ spec, context }: PreparedTrial, side: Side, tree: string): TreeMemory {
  const reality = context.realityPair.realities[side];
  const byTree = memories.get(reality) ?? new Map<string, TreeMemory>();
  memories.set(reality, byTree);
  let memory = byTree.get(tree);
  if (memory === undefined) {
    const [{ command, folder }, { reader, repository }] = [spec.inputs, context.checkout];
    const plan = planSteps(command, folder, filesOf(reader, tree), hasOwnScriptShell(repository.root, folder));
    memory = { plan, history: new StepHistory(), keptIn: new Set(), directRuns: new Map() };
    byTree.set(tree, memory);
  }
  return memory;
}

export function forgetSteps({ context }: PreparedTrial, side: Side, tree: string): void {
  memories.get(context.realityPair.realities[side])?.delete(tree);
}
