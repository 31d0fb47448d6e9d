import { inspectChanges } from "../crossing/inspect-changes.ts";
import { slotOptions } from "../reality/slot-tree.ts";
import type { TrialFacts } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import { knownFailing } from "./known-failing.ts";
import type { StageHooks } from "./stage.ts";

/** What the planner and the verdict rules are told before any run. */
export async function gatherFacts({ spec, context }: PreparedTrial, hooks: readonly StageHooks[]): Promise<TrialFacts> {
  const { inputs, diff, settings, resolved } = spec;
  const { cells, testFiles, rivals } = inputs;
  const { reader, objectStore } = context.checkout;
  const changes = await inspectChanges({
    cells,
    testFiles,
    reader,
    changes: diff.files,
    resolved,
    patterns: settings.tests ?? [],
    candidate: slotOptions(objectStore, context.realityPair.realities.new.slot),
  });
  const own: TrialFacts = {
    cells,
    testFiles,
    rivals,
    ...changes,
    ignoreExisting: inputs.ignoreExisting,
    isKnownFailing: knownFailing(settings.known_failing ?? []),
  };
  return Object.assign(own, ...hooks.map(({ facts }) => facts));
}
