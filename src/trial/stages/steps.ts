import { COVERAGE_THRESHOLD } from "../../core/steps.ts";
import { directRunAfter } from "../../steps/direct-run.ts";
import { resultsIn, withSteps } from "../../steps/results.ts";
import type { StepPlan } from "../../steps/step.ts";
import type { PreparedTrial } from "../context.ts";
import { outcomeOf } from "../run-command.ts";
import type { LoggedProcess, Run, RunOutcome, RunRequest } from "../run-request.ts";
import type { Stage } from "../stage.ts";
import { StepLaunch } from "./steps-launch.ts";
import { forgetSteps, memoryOf } from "./steps-memory.ts";
import { orderFor } from "./steps-order.ts";
import { summarizeSteps } from "./steps-summary.ts";

/** Tells the steps of a command apart, judges each by itself, and runs only those that a run needs. */
export const stage: Stage = {
  hooks: (trial) => ({
    async run(request, next) {
      const { side, tree, command, scope } = request;
      if (request.isRetry) forgetSteps(trial, side, tree);
      const isIdle = scope?.units.size === 0 && !scope.checks.has("step");
      const plan = command === undefined && !isIdle ? await memoryOf(trial, side, tree).plan : undefined;
      return plan ? runSteps(trial, plan, request, next) : next(request);
    },
    report: (result, state) => ({ ...result, steps: summarizeSteps(trial, state) }),
  }),
};

async function runSteps(trial: PreparedTrial, plan: StepPlan, request: RunRequest, next: Run): Promise<RunOutcome> {
  const { realityPair, fallbacks, redact } = trial.context;
  const { side, tree, addFiles, wrapLaunch = (launch, start) => start(launch) } = request;
  const { history, keptIn, directRuns } = memoryOf(trial, side, tree);
  // The tier may change during a run.
  const tier = (): string => request.isolation ?? realityPair.isolation;
  const conditions = (): string => `${tier()} ${request.withoutProbes ?? fallbacks.withoutProbes}`;
  const { scope, order } = orderFor(trial, plan, request, directRuns.get(conditions()), keptIn.has(tier()));
  const launch = new StepLaunch(realityPair.realities[side], order);
  const outcome = await next({
    ...request,
    scope: scope?.units.size === 0 ? undefined : scope,
    wrapLaunch: (given, start) => launch.start(given, (marked) => wrapLaunch(marked, start)),
  });
  const { run } = outcome.processes[0] as LoggedProcess;
  const { log, environments, isResumed, wroteFiles, exitCode } = launch;
  if (order.keepsOutput) keptIn.add(tier());
  if (!run.timedOut && environments.size > 1) {
    const { hasServices } = realityPair;
    history.wroteFiles = wroteFiles;
    directRuns.set(conditions(), directRunAfter({ log, environments, wroteFiles, hasServices }) ?? null);
  }

  const ran = resultsIn(log, launch.folder, run.timedOut, redact.quickly);
  const seen = withSteps({ ...outcome.observation, scope }, plan, log, ran);
  const [tests, messages] = [new Map(seen.tests), new Map(outcome.messages)];
  // A whole run shows what a step that it left out did before.
  for (const { step, id, passed } of scope || addFiles ? [] : history.latest()) {
    const isLeftOut = !order.runs(step, isResumed) && !step.isOptional && step.kind !== "coverage";
    if (isLeftOut && !tests.has(id)) tests.set(id, passed ? "pass" : "fail");
  }
  for (const { id, key } of ran) {
    const output = launch.outputs.get(key);
    if (output) messages.set(id, output);
  }
  const lacksOnlyCoverage = seen.succeeded && seen.tests.get(COVERAGE_THRESHOLD) === "fail";
  const telling = ran.filter(({ step }) => !addFiles && (step.kind !== "test" || (!scope && !isResumed)));
  history.add(telling.map((each) => (lacksOnlyCoverage && each.step.hasProbe ? { ...each, passed: true } : each)));
  return outcomeOf({ ...run, exitCode }, { ...seen, tests, isResumed }, messages);
}
