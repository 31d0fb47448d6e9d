import { CELLS, isCrossed } from "../../core/cells.ts";
import { COVERAGE_THRESHOLD, isCheck } from "../../core/steps.ts";
import { hasClearTestName, inTestFolder } from "../../ecosystems/test-names.ts";
import { needsCheck, type Occasion } from "../../steps/choices.ts";
import { directRunAfter } from "../../steps/direct-run.ts";
import { resultOf, withSteps, workIn } from "../../steps/results.ts";
import { leavesOf, type Step, type StepPlan } from "../../steps/step.ts";
import type { PreparedTrial } from "../context.ts";
import { outcomeOf } from "../run-command.ts";
import type { LoggedProcess, Run, RunOutcome, RunRequest } from "../run-request.ts";
import type { Stage } from "../stage.ts";
import { StepLaunch, type StepOrder } from "./steps-launch.ts";
import { memoryOf } from "./steps-memory.ts";
import { summarizeSteps } from "./steps-summary.ts";

/** Tells the steps of a command apart, judges each by itself, and runs only those that a run needs. */
export const stage: Stage = {
  hooks: (trial) => ({
    async run(request, next) {
      const { side, tree, command, scope } = request;
      const isIdle = scope?.units.size === 0 && !scope.checks.has("step");
      const plan = command === undefined && !isIdle ? await memoryOf(trial, side, tree).plan : undefined;
      return plan ? runSteps(trial, plan, request, next) : next(request);
    },
    report: (result, state) => ({ ...result, steps: summarizeSteps(trial, state) }),
  }),
};

async function runSteps(trial: PreparedTrial, plan: StepPlan, request: RunRequest, next: Run): Promise<RunOutcome> {
  const { realityPair, fallbacks, redact } = trial.context;
  const { side, tree, wrapLaunch } = request;
  const { history, keptIn, directRuns } = memoryOf(trial, side, tree);
  const tier = (): string => request.isolation ?? realityPair.isolation;
  const conditions = (): string => `${tier()} ${request.withoutProbes ?? fallbacks.withoutProbes}`;
  const { scope, order } = orderFor(trial, plan, request, conditions(), keptIn.has(tier()));
  const launch = new StepLaunch(realityPair.realities[side], order);
  const outcome = await next({
    ...request,
    scope: scope?.units.size === 0 ? undefined : scope,
    wrapLaunch: (given, start) =>
      launch.start(given, (marked) => (wrapLaunch ? wrapLaunch(marked, start) : start(marked))),
  });
  if (order.keepsOutput) keptIn.add(tier());
  const { run } = outcome.processes[0] as LoggedProcess;
  const { log, environments, isResumed, wroteFiles, exitCode } = launch;
  if (order.saves && !isResumed && !run.timedOut && environments.size > 1) {
    history.wroteFiles = wroteFiles;
    const { hasServices } = realityPair;
    directRuns.set(conditions(), directRunAfter({ log, environments, wroteFiles, hasServices }) ?? null);
  }

  const work = workIn(log);
  const ran = work.map((each) => resultOf(each, launch.folder, redact.quickly));
  const seen = withSteps({ ...outcome.observation, scope }, plan, log, ran);
  const tests = new Map(seen.tests);
  // A whole run shows what a step that it left out did before.
  for (const { step, id, passed } of scope || request.addFiles ? [] : history.latest()) {
    const isLeftOut = !order.runs(step, isResumed) && !step.isOptional && step.kind !== "coverage";
    if (isLeftOut && !tests.has(id)) tests.set(id, passed ? "pass" : "fail");
  }
  if (request.addFiles === undefined) {
    const testsPass = seen.succeeded && seen.tests.get(COVERAGE_THRESHOLD) === "fail";
    const own = ran.filter(({ step }) => step.kind !== "test" || scope === undefined);
    history.add(own.map((each) => (testsPass && each.step.hasProbe ? { ...each, passed: true } : each)));
  }
  const messages = new Map(outcome.messages);
  for (const [at, { id }] of ran.entries()) {
    const output = launch.outputs.get(work[at]?.key ?? "");
    if (output) messages.set(id, output);
  }
  return outcomeOf({ ...run, exitCode }, { ...seen, tests, isResumed }, messages);
}

/** Which steps a run needs, and whether it can take up where an earlier run of its tree stood as the tests began. */
function orderFor(
  trial: PreparedTrial,
  plan: StepPlan,
  request: RunRequest,
  conditions: string,
  wasKept: boolean,
): { scope: RunRequest["scope"]; order: StepOrder } {
  const { cells } = trial.spec.inputs;
  const { directRuns } = memoryOf(trial, request.side, request.tree);
  const leaves = leavesOf(plan.steps);
  const asked = occasionOf(trial, request);
  const { own, old, new: now } = asked.histories;
  const failed = leaves.filter(
    (step) => asked.repeatsFailures && !step.hasProbe && [own, old, now].some((each) => each.hasFailed(step)),
  );
  // An unknown step may rely on all that comes before it.
  const isWhole = failed.some(({ kind }) => kind === "other" || kind === "test");
  const scope = isWhole ? undefined : request.scope;
  const occasion = { ...asked, isNarrowed: scope !== undefined };
  const lastNeeded = scope?.units.size === 0 ? (failed.at(-1)?.id ?? -1) : Number.POSITIVE_INFINITY;

  const known = directRuns.get(conditions);
  const mayKeep = !asked.needsAll && !asked.addsFiles && CELLS.some((cell) => cells[cell] === request.tree);
  const mayResume = mayKeep && request.mayResume && failed.every(({ kind }) => isCheck(kind));
  const resumes = (mayResume && known) || undefined;
  const firstTest = leaves.find(({ kind }) => kind === "test")?.id ?? 0;
  const lastTest = leaves.findLast(({ kind }) => kind === "test")?.id ?? Number.POSITIVE_INFINITY;
  // What only its name shows to be a type check may have written what the tests need.
  const mayBuild = (step: Step): boolean =>
    step.kind === "types" && !!step.isGuess && step.id < firstTest && (old.wroteFiles || now.wroteFiles);
  const runs = (step: Step, isResumed: boolean): boolean => {
    if (isCheck(step.kind)) return needsCheck(step, occasion) || (!isResumed && mayBuild(step));
    if (scope?.units.size === 0 && (step.kind === "test" || (step.id > lastNeeded && !step.isSpare))) return false;
    if (scope && step.id > lastTest && !step.isStateful && !step.isSpare && !failed.includes(step)) return false;
    return !isResumed || (resumes?.steps.some((each) => each.step === step) ?? false);
  };
  const hasEarlySteps = leaves.some(
    (step) => (step.id < firstTest || step.isSpare) && step.kind !== "test" && (!isCheck(step.kind) || step.isGuess),
  );
  const saves = mayKeep && known !== null && scope?.units.size !== 0 && (resumes !== undefined || !wasKept);
  const order = {
    plan,
    runs,
    resumes,
    isDirect: scope?.units.size !== 0 && !leaves.some((step) => isCheck(step.kind) && needsCheck(step, occasion)),
    saves,
    keepsOutput: resumes ? resumes.needsOutput : saves && hasEarlySteps,
  };
  return { scope, order };
}

function occasionOf(trial: PreparedTrial, { side, tree, scope, addFiles }: RunRequest): Occasion {
  const { cells, testFiles, metric, chaos } = trial.spec.inputs;
  const historyOf = (of: typeof side, at: string): Occasion["histories"]["own"] => memoryOf(trial, of, at).history;
  return {
    needsAll: metric !== null || chaos !== undefined,
    addsFiles: addFiles !== undefined,
    isNarrowed: scope !== undefined,
    repeatsFailures: scope?.checks.has("step") ?? false,
    isCrossed: isCrossed(cells, tree),
    crossesSettings: testFiles.some((path) => !inTestFolder(path) && !hasClearTestName(path)),
    crossesTypeTests: testFiles.some((path) => /type|typing|test-d|\.tst\.|\.d\.[cm]?ts$/i.test(path)),
    histories: {
      own: historyOf(side, tree),
      old: historyOf("old", cells["old/old"]),
      new: historyOf("new", cells["new/new"]),
    },
  };
}
