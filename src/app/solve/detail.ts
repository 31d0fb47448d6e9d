import { DojoError } from "../../core/errors.ts";
import type { SolveResult, Step } from "../../core/solve.ts";
import type { Worktree } from "../../core/worktree.ts";
import { refuseIfDropped } from "../../git/dropped.ts";
import { homeOf } from "../../git/locate.ts";
import { ObjectStore } from "../../git/object-store.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { briefsOf } from "../../store/lessons.ts";
import type { Store } from "../../store/open.ts";
import { recentSolves, type StoredSolve, solveIfLatest, solvesStartingWith, stepsOf } from "../../store/solves.ts";
import { withExistingStore } from "../../workspace/workspace.ts";
import { proveAppliedLessons } from "../manage-lessons/applied.ts";
import { patchBetween, readablePatch } from "../patches.ts";
import { isRunning } from "./lock.ts";

export interface SolveDetail extends SolveResult {
  running: boolean;
  steps: Step[];
  /** Its best patch, or else its latest. */
  diff?: string;
}

/** The solve that an id names, or with none the latest thing that was run, if that was a solve. */
function solveNamed(store: Store, id: string | undefined, worktree: Worktree): StoredSolve | undefined {
  if (id === undefined) return solveIfLatest(store, worktree);
  const [solve, other] = id.length < 4 ? [] : solvesStartingWith(store, id);
  return other ? undefined : solve;
}

export function solveDetail(cwd: string, id: string | undefined, withDiff: boolean): Promise<SolveDetail | undefined> {
  return withExistingStore(cwd, async (store, repository) => {
    const solve = solveNamed(store, id, worktreeOf(repository));
    if (solve === undefined) return undefined;
    if (solve.result?.lesson) await proveAppliedLessons(store, repository.root);
    const steps = stepsOf(store, solve.id);
    const result = await resultOf(store, solve, steps);
    const objectStore = new ObjectStore(repository, homeOf(repository));
    const diff = withDiff
      ? await readablePatch(store, objectStore, await patchOf(objectStore, solve, result))
      : undefined;
    const running = isRunning(homeOf(repository), solve.id);
    return {
      ...result,
      lesson: asOfNow(store, result.lesson),
      skill: asOfNow(store, result.skill),
      ...(running && result.stop === null && { reason: "it is still running" }),
      running,
      steps,
      diff,
    };
  });
}

/** The exact bytes of a solve's patch, if the id names a solve. */
export function solvePatch(cwd: string, id: string | undefined): Promise<Buffer | undefined> {
  return withExistingStore(cwd, async (store, repository) => {
    const solve = solveNamed(store, id, worktreeOf(repository));
    if (solve === undefined) return undefined;
    const result = await resultOf(store, solve, stepsOf(store, solve.id));
    return patchOf(new ObjectStore(repository, homeOf(repository)), solve, result);
  });
}

async function resultOf(store: Store, solve: StoredSolve, steps: Step[]): Promise<SolveResult> {
  return solve.result ?? (await import("./outcome.ts")).outcomeOf(store, solve, null, steps);
}

async function patchOf(
  objectStore: ObjectStore,
  { id, startedAt, solveSpec: { base } }: StoredSolve,
  result: SolveResult,
): Promise<Buffer> {
  const latest = result.proposals.findLast(({ tree }) => tree !== null);
  const tree = (latest?.outcome === "unjudged" ? latest.tree : result.trial?.candidate.tree) ?? latest?.tree;
  await refuseIfDropped(objectStore, `solve ${id}`, startedAt, [...new Set([base.tree, tree ?? base.tree])]);
  return patchBetween(objectStore, base.tree, tree ?? base.tree);
}

/** A lesson may have been promoted or withdrawn since the solve made it. */
export function asOfNow(store: Store, made: SolveResult["lesson"]): SolveResult["lesson"] {
  return made && { ...made, status: briefsOf(store, [made.id])[0]?.status ?? made.status };
}

export function solveLog(
  cwd: string,
  limit: number,
): Promise<Pick<SolveResult, "id" | "startedAt" | "task" | "solved" | "stop">[]> {
  return withExistingStore(cwd, (store) =>
    recentSolves(store, limit).map(({ id, startedAt, solveSpec, result }) => ({
      id,
      startedAt,
      task: solveSpec.task,
      solved: result?.solved ?? false,
      stop: result?.stop ?? null,
    })),
  );
}

/** The trial that `dojo apply` means. A patch that did not win is applied only when its own trial is named. */
export function trialToApply(store: Store, id: string | undefined, worktree: Worktree): string | undefined {
  const solve = solveNamed(store, id, worktree);
  if (solve === undefined) return id;
  const { solved, trial } = solve.result ?? {};
  if (solved && trial) return trial.id;
  const hint = trial
    ? `To take its best patch anyway: dojo apply ${trial.id}`
    : `Any patch of it is in \`dojo show ${solve.id} --diff\`.`;
  throw new DojoError("unknown_trial", `Solve ${solve.id} did not solve its task, so nothing was applied.`, hint);
}
