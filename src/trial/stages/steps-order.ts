import { CELLS, isCrossed, type Side, sourceOf } from "../../core/cells.ts";
import type { RunScope } from "../../core/run-scope.ts";
import { isCheck } from "../../core/steps.ts";
import { inTestFolder } from "../../ecosystems/test-names.ts";
import { needsCheck, type Occasion } from "../../steps/choices.ts";
import type { DirectRun } from "../../steps/direct-run.ts";
import type { StepHistory } from "../../steps/history.ts";
import { leavesOf, type Step, type StepPlan } from "../../steps/step.ts";
import type { PreparedTrial } from "../context.ts";
import type { RunRequest } from "../run-request.ts";
import type { StepOrder } from "./steps-launch.ts";
import { memoryOf } from "./steps-memory.ts";

const SETTINGS = /(?:^|\/)(?:\.|\w*makefile$)|\.(?:json|toml|ini|cfg|ya?ml|mk|sh)$|config|lint/i;
const TYPE_TESTS = /type|typing|test-d|\.tst\.|\.d\.[cm]?ts$/i;

/**
 * Which steps a run needs, and whether it can take up where an earlier run of its tree stood as the tests began.
 * `known` is what that run showed, and `wasKept` says that the reality may hold its output.
 */
export function orderFor(
  trial: PreparedTrial,
  plan: StepPlan,
  request: RunRequest,
  known: DirectRun | null | undefined,
  wasKept: boolean,
): { scope: RunScope | undefined; order: StepOrder } {
  const leaves = leavesOf(plan.steps);
  const asked = occasionOf(trial, request);
  const { old, new: now, all } = asked.histories;
  const failed = leaves.filter(
    (step) => asked.repeatsFailures && !step.hasProbe && all.some((each) => each.hasFailed(step)),
  );
  const repeatsChecks = failed.filter(({ kind }) => isCheck(kind) || kind === "build");
  // An unknown step may rely on all that comes before it.
  const isWhole = failed.some(({ kind, isOptional }) => !isOptional && (kind === "other" || kind === "test"));
  const scope = isWhole ? undefined : request.scope;
  const occasion = { ...asked, isNarrowed: scope !== undefined };
  const runsTests = scope?.units.size !== 0;

  const isCell = CELLS.some((cell) => trial.spec.inputs.cells[cell] === request.tree);
  const mayKeep = isCell && !asked.needsAll && !asked.addsFiles;
  const mayResume = mayKeep && request.mayResume && failed.every(({ kind }) => kind !== "build" && kind !== "other");
  const resumes = (mayResume && known) || undefined;
  const tests = leaves.filter(({ kind }) => kind === "test").map(({ id }) => id);
  const firstTest = tests[0] ?? 0;
  const lastNeeded = Math.max(
    ...repeatsChecks.map(({ id }) => id),
    runsTests ? (tests.at(-1) ?? plan.steps.length) : -1,
  );

  const runs = (step: Step, isResumed: boolean): boolean => {
    const { id, kind, isGuess, isSpare, isStateful } = step;
    // What only its name shows to be a type check may have written what the tests need.
    const mayBuild = kind === "types" && isGuess && id < firstTest && (old.wroteFiles || now.wroteFiles);
    if (isCheck(kind)) return needsCheck(step, occasion) || (!isResumed && mayBuild === true);
    if (kind === "test" && !runsTests) return false;
    // A later step that is stateful may be the one that cleans up.
    if (scope && id > lastNeeded && !isSpare && !isStateful) return false;
    return !isResumed || (resumes?.steps.some((each) => each.step === step) ?? false);
  };
  const hasEarlySteps = leaves.some(
    ({ id, kind, isGuess, isSpare }) => (id < firstTest || isSpare) && kind !== "test" && (!isCheck(kind) || isGuess),
  );
  const isDirect = runsTests && !leaves.some((step) => isCheck(step.kind) && needsCheck(step, occasion));
  const saves = mayKeep && runsTests && known !== null && (resumes !== undefined || !wasKept);
  const keepsOutput = resumes ? resumes.needsOutput : saves && hasEarlySteps;
  return { scope, order: { plan, runs, resumes, isDirect, saves, keepsOutput } };
}

function occasionOf(trial: PreparedTrial, { side, tree, scope, addFiles }: RunRequest): Occasion {
  const { cells, testFiles, metric, chaos } = trial.spec.inputs;
  const historyOf = (of: Side, at: string): StepHistory => memoryOf(trial, of, at).history;
  return {
    needsAll: metric !== null || chaos !== undefined,
    addsFiles: addFiles !== undefined,
    isNarrowed: scope !== undefined,
    repeatsFailures: scope?.checks.has("step") ?? false,
    isCrossed: isCrossed(cells, tree),
    crossesSettings: testFiles.some((path) => SETTINGS.test(path) && !inTestFolder(path)),
    crossesTypeTests: testFiles.some((path) => TYPE_TESTS.test(path)),
    histories: {
      own: historyOf(side, tree),
      old: historyOf("old", cells["old/old"]),
      new: historyOf("new", cells["new/new"]),
      all: CELLS.map((cell) => historyOf(sourceOf(cell), cells[cell])),
    },
  };
}
