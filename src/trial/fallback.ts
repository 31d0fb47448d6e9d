import { CELLS, type Cell, type CellTrees } from "../core/cells.ts";
import { fileOfTest, HELD_OUT, type Observation, WHOLE_COMMAND } from "../core/evidence.ts";
import { OVERLAY_COMPLAINT } from "../reality/mounts.ts";
import { scopeOf } from "../verdict/plan.ts";
import { failuresIn, summaryOf } from "../verdict/test-states.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { PairOrder } from "./run-pairs.ts";
import type { Runner } from "./runner.ts";

export interface FirstPair {
  cells: CellTrees;
  runs: ReadonlyMap<string, Observation>;
  order: PairOrder;
  isKnownFailing(test: string): boolean;
}

/**
 * Mounts or probes can make a sound command fail. A failure that both sides share, or that names an overlay's
 * complaint, is tried without them. If it goes away they stay off, and this returns false so that the trial starts again.
 */
export async function apparatusIsInnocent(first: FirstPair, { stage }: RealityPair, runner: Runner): Promise<boolean> {
  const { cells, runs, order } = first;
  const failuresOf = (run: Observation | undefined): string[] =>
    (run ? failuresIn(run) : []).filter((test) => fileOfTest(test) !== HELD_OUT && !first.isKnownFailing(test));
  const failing = (cell: Cell): string[] => failuresOf(runs.get(cells[cell]));
  const onOld = new Set([...failing("old/new"), ...(runs.get(cells["old/new"])?.scope ? failing("old/old") : [])]);
  const complains = (cell: Cell): boolean =>
    failing(cell).length > 0 && OVERLAY_COMPLAINT.test(runner.failures.get(cells[cell])?.log ?? "");
  const complaining = stage.isolation === "mounted" ? CELLS.find(complains) : undefined;
  const shared = failing("new/new").filter((test) => onOld.has(test));
  if (complaining === undefined && shared.length === 0) return true;

  // The candidate may fail by its own fault while the apparatus hides that the baseline is sound.
  const suspects: Cell[] = complaining
    ? [complaining]
    : cells["old/new"] === cells["new/new"]
      ? ["new/new"]
      : ["new/new", "old/new"];
  const tests = complaining ? failing(complaining) : shared;
  const passesNow = async (passed: (run: Observation) => boolean, scope?: Set<string>): Promise<boolean> => {
    for (const cell of suspects) if (passed(await runner.run({ ...order, cell, scope }))) return true;
    return false;
  };
  const someRecover = (run: Observation): boolean => {
    const still = new Set(failuresOf(run));
    return (
      !summaryOf(run).aborted &&
      tests.some(
        (test) => !still.has(test) && (test === WHOLE_COMMAND ? run.succeeded : run.tests.get(test) === "pass"),
      )
    );
  };

  // A flaky failure goes away by itself, so it must come back with the mounts.
  const isOnlyUnderMounts = async (): Promise<boolean> => {
    if (!(await passesNow(someRecover, scopeOf(tests)))) return false;
    stage.isolation = "mounted";
    return !(await passesNow(someRecover, scopeOf(tests)));
  };

  if (stage.isolation === "mounted") {
    stage.isolation = "portable";
    if (complaining !== undefined || (await isOnlyUnderMounts())) {
      stage.isolation = "portable";
      const message =
        'The command failed under mounts, so the trial used the portable tier. Set `isolation = "portable"` to start there.';
      stage.fallbacks.push({ code: "portable-fallback", message });
      return false;
    }
    stage.isolation = "mounted";
  }
  // A failure that a test reports shows that the probes work. Without them, a run of no test could pass unseen.
  const { timedOut, startFailure } = runs.get(cells["new/new"]) ?? {};
  if (!stage.usesProbes || !tests.includes(WHOLE_COMMAND) || timedOut || startFailure === "no-tests") return true;
  stage.usesProbes = false;
  const passesWithout = await passesNow((run) => run.succeeded);
  stage.usesProbes = true;
  if (passesWithout && !(await passesNow((run) => run.succeeded))) {
    stage.usesProbes = false;
    stage.fallbacks.push({
      code: "exit-code-only",
      message:
        "The command failed while Dojo collected each test's result, and not otherwise. It is judged without that.",
    });
    return false;
  }
  return true;
}
