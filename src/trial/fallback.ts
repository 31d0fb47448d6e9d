import { CELLS, type Cell } from "../core/cells.ts";
import type { Observation } from "../core/evidence.ts";
import type { Notice } from "../core/result.ts";
import { scopeOfTests } from "../core/run-scope.ts";
import { COVERAGE_THRESHOLD } from "../core/steps.ts";
import { type TestId, WHOLE_COMMAND } from "../core/test-id.ts";
import { OVERLAY_COMPLAINT } from "../reality/mounts.ts";
import { causeIn } from "../verdict/certain.ts";
import { failuresIn, summaryOf } from "../verdict/test-states.ts";
import type { TrialState } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import { addsEmptyFolders, dropsLaterFiles } from "./file-fallbacks.ts";
import type { CellOrder, CellRunner } from "./run-cell.ts";
import type { PairOrder } from "./run-pairs.ts";

const MAY_BE_REFUSED = /permi(?:ssion|tted)|denied|\bnobody\b|\bsudo\b|no such process/i;
const NOW_PORTABLE: Notice = {
  code: "portable-fallback",
  message:
    'The command failed under mounts, so the trial used the portable tier. Set `isolation = "portable"` to start there.',
};
const NOW_WITHOUT_PROBES: Notice = {
  code: "exit-code-only",
  message: "The command failed while Dojo collected each test's result, and not otherwise. It is judged without that.",
};

/**
 * Mounts or probes can make a sound command fail. A failure that both sides share, or that names an overlay's
 * complaint, is tried without them. If it goes away they stay off, and this returns false so that the pair runs again.
 */
export async function acceptFirstPair(
  trial: PreparedTrial,
  { cells, isKnownFailing, underFaults, contest }: TrialState,
  cellRunner: CellRunner,
  runs: ReadonlyMap<string, Observation>,
  order: PairOrder,
): Promise<boolean> {
  // Faults are meant to cause failures, and their control has been through this already.
  if (underFaults) return true;
  const { realityPair, fallbacks } = trial.context;
  const failuresOf = (run: Observation | undefined): TestId[] =>
    (run ? failuresIn(run) : []).filter((test) => test.kind !== "held-out" && !isKnownFailing?.(test));
  const failing = (cell: Cell): TestId[] => failuresOf(runs.get(cells[cell]));
  const complains = (cell: Cell): boolean =>
    failing(cell).length > 0 && OVERLAY_COMPLAINT.test(cellRunner.failures.get(cells[cell])?.log ?? "");
  const onOld = new Set([...failing("old/new"), ...(runs.get(cells["old/new"])?.scope ? failing("old/old") : [])]);
  // What a linter or a coverage tool finds has nothing to do with mounts or probes.
  const isCheck = (test: TestId): boolean =>
    test === COVERAGE_THRESHOLD || causeIn(runs.get(cells["new/new"]), test) === "check";
  const shared = failing("new/new").filter((test) => onOld.has(test) && !isCheck(test));

  if (shared.length > 0 && !contest && (await addsEmptyFolders(trial))) return false;
  const onBaseline = failing("old/old").filter((test) => causeIn(runs.get(cells["old/old"]), test) !== "check");
  const runBaseline = (): Promise<Observation> =>
    cellRunner.run({ ...order, cell: "old/old", scope: scopeOfTests(onBaseline), isRetry: true });
  if (!contest && (await dropsLaterFiles(trial, onBaseline, runBaseline))) return false;

  // The candidate may fail by its own fault while Dojo hides that the baseline is sound.
  const suspects: Cell[] = cells["old/new"] === cells["new/new"] ? ["new/new"] : ["new/new", "old/new"];
  /** A flaky failure goes away by itself, so it must also come back without the change. */
  const isCuredBy = async (change: Partial<CellOrder>, isCured: (run: Observation) => boolean): Promise<boolean> => {
    const passes = async (how: Partial<CellOrder>): Promise<boolean> => {
      for (const cell of suspects) if (isCured(await cellRunner.run({ ...order, ...how, cell }))) return true;
      return false;
    };
    return (await passes(change)) && !(await passes({ scope: change.scope }));
  };
  const someRecover = (run: Observation): boolean => {
    const still = new Set(failuresOf(run));
    const passes = (test: TestId): boolean => (test === WHOLE_COMMAND ? run.succeeded : run.tests.get(test) === "pass");
    return !summaryOf(run).aborted && shared.some((test) => !still.has(test) && passes(test));
  };

  // At another path a compiled project must be built from cold, so that takes some sign that mounts are to blame.
  const isWorthRetry = (): boolean =>
    !realityPair.realities.new.files.holdsBuildCache() ||
    MAY_BE_REFUSED.test(cellRunner.failures.get(cells["new/new"])?.log ?? "");
  const mountsAreAtFault = async (): Promise<boolean> =>
    CELLS.some(complains) ||
    (shared.length > 0 &&
      isWorthRetry() &&
      isCuredBy({ isolation: "portable", scope: scopeOfTests(shared) }, someRecover));
  if (realityPair.isolation === "mounted" && (await mountsAreAtFault())) {
    realityPair.usePortable();
    fallbacks.notices.push(NOW_PORTABLE);
    return false;
  }

  // A failure that a test reports shows that the probes work. Without them, a run of no test could pass unseen.
  const { timedOut, startFailure } = runs.get(cells["new/new"]) ?? {};
  if (fallbacks.withoutProbes || !shared.includes(WHOLE_COMMAND) || timedOut || startFailure === "no-tests")
    return true;
  if (!(await isCuredBy({ withoutProbes: true }, (run) => run.succeeded))) return true;
  fallbacks.withoutProbes = true;
  fallbacks.notices.push(NOW_WITHOUT_PROBES);
  return false;
}
