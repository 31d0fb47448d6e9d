import { mayHaveSteps } from "../../runners/resolve/resolved-command.ts";
import type { PreparedTrial } from "../context.ts";
import { runWithCauses } from "../failure-causes.ts";
import type { Run } from "../run-request.ts";
import type { TrialSpec } from "../spec.ts";
import type { Stage, StageHooks } from "../stage.ts";

/** Each with the test of whether a trial has it. A stage wraps the runs of those below it. */
const STAGES: [applies: (spec: TrialSpec) => boolean, load: () => Promise<{ stage: Stage }>][] = [
  [({ heldOut, inputs }) => heldOut.length > 0 && !inputs.contest, () => import("./held-out.ts")],
  [({ inputs }) => inputs.contest !== undefined, () => import("./contest.ts")],
  [({ inputs }) => inputs.metric !== null, () => import("./metric.ts")],
  [({ inputs }) => inputs.chaos !== undefined, () => import("./chaos.ts")],
  // A lesson may be about the very build that this would make.
  [({ inputs }) => inputs.contest === undefined, () => import("./builds.ts")],
  [({ inputs, resolved }) => !inputs.contest && mayHaveSteps(resolved), () => import("./steps.ts")],
];

export function stagesFor(spec: TrialSpec): Promise<Stage[]> {
  return Promise.all(STAGES.filter(([applies]) => applies(spec)).map(async ([, load]) => (await load()).stage));
}

export async function hooksFor(trial: PreparedTrial): Promise<StageHooks[]> {
  return (await stagesFor(trial.spec)).map((stage) => stage.hooks(trial));
}

export function runThrough(trial: PreparedTrial, hooks: readonly StageHooks[]): Run {
  return hooks.reduceRight<Run>(
    (next, { run }) => (run ? (request) => run(request, next) : next),
    (request) => runWithCauses(trial, request),
  );
}

/** Runs any tree through a trial's stages, and stores nothing. */
export async function runFor(trial: PreparedTrial): Promise<Run> {
  return runThrough(trial, await hooksFor(trial));
}
