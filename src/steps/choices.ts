import { isCheck } from "../core/steps.ts";
import type { StepHistory } from "./history.ts";
import type { Choices } from "./shell-library.ts";
import { leavesOf, type Step, type StepPlan } from "./step.ts";

/** What a run is for, as far as its steps are concerned. */
export interface Occasion {
  /** A measurement or a fault concerns the whole command. */
  needsAll: boolean;
  /** Held-out files are laid over the tree. */
  addsFiles: boolean;
  isNarrowed: boolean;
  /** It is to repeat the steps that have failed. */
  repeatsFailures: boolean;
  /** The tree is one side's source with the other side's tests. */
  isCrossed: boolean;
  /** What was crossed holds more than tests, such as the scripts themselves. */
  crossesSettings: boolean;
  /** It holds tests of types, which only a type check runs. */
  crossesTypeTests: boolean;
  histories: { own: StepHistory; old: StepHistory; new: StepHistory; all: StepHistory[] };
}

/** Whether a run needs a lint, type or coverage check. */
export function needsCheck(step: Step, occasion: Occasion): boolean {
  const { needsAll, addsFiles, isNarrowed, repeatsFailures, isCrossed, crossesSettings, histories } = occasion;
  const { own, old, new: now } = histories;
  if (step.kind === "coverage") return !isNarrowed && !isCrossed && !addsFiles;
  if (needsAll && !isNarrowed) return true;
  if (addsFiles) return step.kind === "types";
  if (repeatsFailures) return histories.all.some((history) => history.hasFailed(step));
  if (own.hasRun(step)) return !isNarrowed && !own.isSettled(step);
  if (!isCrossed) return !isNarrowed;
  // The crossed cells tell whether the source cured it, or an edit to the tests.
  if (old.hasFailed(step) && !now.hasFailed(step)) return true;
  return (crossesSettings && !isNarrowed) || (step.kind === "types" && occasion.crossesTypeTests);
}

/** `runs` says which of the steps that do their own work are to run. */
export function choicesFor({ steps }: StepPlan, runs: (step: Step) => boolean, saves: boolean): Choices {
  const idsOf = (holds: (step: Step) => boolean): number[] => steps.filter(holds).map(({ id }) => id);
  const lastTest = leavesOf(steps).findLast(({ kind }) => kind === "test")?.id ?? -1;
  const isSkipped = (step: Step): boolean =>
    step.inner ? leavesOf(step.inner).every((each) => !runs(each)) && step.inner.size > 0 : !runs(step);
  return {
    skipped: idsOf(isSkipped),
    // After a failed build the tests would meet stale output.
    forgiven: steps.flatMap(({ id, kind, completeAt }) =>
      isCheck(kind) || kind === "test" ? `${id}` : completeAt === undefined ? [] : `${id}:${completeAt}`,
    ),
    // An unknown step after the tests may publish or deploy, and counts on a failure to stop it.
    afterFailure: idsOf(
      ({ id, kind, inner, followsAnyway, text }) =>
        kind !== "other" || inner !== undefined || id < lastTest || followsAnyway || /^echo [^>|$`]*$/.test(text),
    ),
    optional: idsOf(({ isOptional }) => isOptional),
    tests: idsOf(({ kind, inner }) => kind === "test" && inner === undefined),
    saved: saves ? idsOf(({ kind, inner }) => !isCheck(kind) && inner === undefined) : [],
  };
}
