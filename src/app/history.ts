import { DojoError } from "../core/errors.ts";
import type { RunRecord, TrialSummary } from "../core/result.ts";
import { droppedError } from "../git/dropped.ts";
import { homeOf } from "../git/locate.ts";
import { ObjectStore } from "../git/object-store.ts";
import { git, tryGit } from "../git/run.ts";
import { takeSnapshot } from "../git/snapshot.ts";
import { borrowFromModules } from "../git/submodules.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { localPaths } from "../reality/local-paths.ts";
import { runsOfTrial } from "../store/runs.ts";
import { listTrials, namedOrLatestTrial, type StoredTrial } from "../store/trials.ts";
import { redactLogs, redactorFor, redactStored } from "../workspace/secrets.ts";
import { withExistingStore } from "../workspace/workspace.ts";
import { patchBetween, readablePatch } from "./patches.ts";

export interface TrialView {
  trial: StoredTrial;
  runs?: RunRecord[];
  diff?: string;
}

export function trialLog(cwd: string, limit: number): Promise<TrialSummary[]> {
  return withExistingStore(cwd, (store) => listTrials(store, limit));
}

export function viewTrial(
  cwd: string,
  id: string | undefined,
  parts: { logs: boolean; diff: boolean },
): Promise<TrialView> {
  return withExistingStore(cwd, async (store, repository) => {
    const trial = namedOrLatestTrial(store, id, worktreeOf(repository));
    const objectStore = new ObjectStore(repository, homeOf(repository));
    const redact = redactorFor(repository.root, []);
    return {
      trial: redactStored(redact, trial),
      runs: parts.logs ? redactLogs(redact, runsOfTrial(store, trial.id)) : undefined,
      diff: parts.diff ? await readablePatch(store, objectStore, await patchOf(objectStore, trial)) : undefined,
    };
  });
}

/** The exact bytes that a trial tested. */
export function trialPatch(cwd: string, id: string | undefined): Promise<Buffer> {
  return withExistingStore(cwd, (store, repository) =>
    patchOf(new ObjectStore(repository, homeOf(repository)), namedOrLatestTrial(store, id, worktreeOf(repository))),
  );
}

export async function requireTrees(
  objectStore: ObjectStore,
  trial: StoredTrial,
  trees: readonly string[],
): Promise<void> {
  borrowFromModules(objectStore);
  const input = trees.map((tree) => `${tree}\n`).join("");
  const args = ["rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin"];
  if ((await tryGit(args, objectStore.options({ input }))).exitCode === 0) return;
  throw (
    droppedError(objectStore, `trial ${trial.id}`, trial.startedAt) ??
    new DojoError(
      "objects_missing",
      `Git has pruned files that trial ${trial.id} was built on.`,
      `Fetch commit ${trial.question.baseline.commit.slice(0, 12)} again if a remote still has it.`,
    )
  );
}

export function patchOf(objectStore: ObjectStore, trial: StoredTrial): Promise<Buffer> {
  const { baseline, candidate } = trial.question;
  const patch = (): Promise<Buffer> => patchBetween(objectStore, baseline.tree, candidate.tree);
  return patch().catch(async () => {
    // A snapshot finds the nested repositories, whose objects the trees may use.
    await takeSnapshot(objectStore, localPaths);
    await requireTrees(objectStore, trial, [baseline.tree, candidate.tree]);
    return patch();
  });
}

export async function refNames(cwd: string): Promise<string[]> {
  return (
    await git(["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags", "refs/remotes"], { cwd })
  ).split("\n");
}
