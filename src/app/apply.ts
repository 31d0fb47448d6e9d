import { lstatSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent } from "../core/files.ts";
import { folderOf, isWithin, upwardFrom } from "../core/paths.ts";
import type { Verdict } from "../core/result.ts";
import { listSome } from "../core/words.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { git } from "../git/run.ts";
import type { Snapshot } from "../git/snapshot.ts";
import { type Change, diffTrees, sameEntry } from "../git/trees.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { isHollow, writeFiles } from "../git/write-files.ts";
import { namedOrLatestTrial } from "../store/trials.ts";
import { withCheckout } from "../workspace/checkout.ts";
import { realStore } from "../workspace/workspace.ts";
import { requireTrees } from "./history.ts";
import { proveAppliedLessons } from "./manage-lessons/applied.ts";
import { trialToApply } from "./solve/detail.ts";

export interface Applied {
  id: string;
  verdict: Verdict | null;
  tree: string;
  written: string[];
  removed: string[];
  /** Untracked files that were no part of the trial. They stay as they are. */
  untested: string[];
}

/** Makes the checkout's files the tree that a trial tested, or changes nothing. */
export function applyTrial(cwd: string, id: string | undefined): Promise<Applied> {
  return withCheckout(cwd, async (checkout) => {
    const { objectStore, snapshot, repository } = checkout;
    const store = realStore(checkout);
    const worktree = worktreeOf(repository);
    const trial = namedOrLatestTrial(store, trialToApply(store, id, worktree), worktree);
    const { baseline, candidate } = trial.question;
    await requireTrees(objectStore, trial, [baseline.tree, candidate.tree]);
    const [patch, needed] = await Promise.all([
      diffTrees(objectStore, baseline.tree, candidate.tree),
      diffTrees(objectStore, snapshot.tree, candidate.tree),
    ]);
    const patched = new Map(patch.files.map((change) => [change.path, change]));
    const untracked = new Set(snapshot.untracked);
    const isBystander = ({ path, new: tested }: Change): boolean =>
      !tested && !patched.has(path) && upwardFrom(path).some((at) => untracked.has(at) || untracked.has(`${at}/`));
    const changes = await notYetWritten(
      objectStore,
      needed.files.filter((change) => !isBystander(change)),
    );

    const isOtherWork = ({ path, old }: Change): boolean =>
      !patched.has(path) || !sameEntry(old, patched.get(path)?.old);
    const bystanders = needed.files.filter(isBystander).map(({ path }) => path);
    const obstacles = [
      ...snapshot.conflicted,
      ...changes.filter(isOtherWork).map(({ path }) => path),
      ...inTheWay(repository.root, snapshot, changes, bystanders),
    ];
    if (obstacles.length > 0) {
      throw new DojoError(
        "would_overwrite",
        `Nothing was applied: the checkout holds work that trial ${trial.id} did not test, in ${listSome([...new Set(obstacles)])}.`,
        `Set that work aside and start from ${baseline.commit.slice(0, 7)}, or merge by hand: dojo show ${trial.id} --diff | git apply`,
      );
    }
    await writeFiles(objectStore, { from: snapshot.tree, to: candidate.tree }, changes);
    await proveAppliedLessons(store, repository.root);
    return {
      id: trial.id,
      verdict: trial.result?.verdict ?? null,
      tree: candidate.tree,
      written: changes.filter((change) => change.new).map(({ path }) => path),
      removed: changes.filter((change) => !change.new).map(({ path }) => path),
      untested: bystanders,
    };
  });
}

/** No snapshot holds an ignored file, not even one that an earlier apply has written. */
async function notYetWritten(objectStore: ObjectStore, changes: readonly Change[]): Promise<Change[]> {
  const { root } = objectStore.repository;
  const modeOf = (path: string): string | undefined => {
    const stats = ifPresent(() => lstatSync(join(root, path)));
    return stats?.isFile() && trueNameOf(root, path) === path ? (stats.mode & 0o100 ? "100755" : "100644") : undefined;
  };
  const present = changes.filter((change) => !change.old && modeOf(change.path) === change.new?.mode);
  if (present.length === 0) return [...changes];
  const ids = await git(["hash-object", "--", ...present.map(({ path }) => path)], objectStore.options());
  const written = new Set(ids.split("\n").flatMap((id, n) => (id === present[n]?.new?.id ? present[n] : [])));
  return changes.filter((change) => !written.has(change));
}

/** Files that no tree holds, such as ignored ones, which stand where a new file or one of its folders must go. */
function inTheWay(root: string, { leftOut }: Snapshot, changes: readonly Change[], bystanders: string[]): string[] {
  const removed = new Set(changes.filter((change) => !change.new).map(({ path }) => path));
  const statsOf = (path: string) => ifPresent(() => lstatSync(join(root, path)));
  return changes
    .filter((change) => !change.old)
    .flatMap(({ path }) => {
      const blocker = upwardFrom(folderOf(path)).findLast((folder) => statsOf(folder)?.isDirectory() === false);
      if (blocker !== undefined) return removed.has(blocker) ? [] : [blocker];
      const stats = statsOf(path);
      if (stats === undefined || (stats.isFile() && removed.has(trueNameOf(root, path)))) return [];
      const emptied =
        [...removed].some((file) => isWithin(file, path)) &&
        ![...leftOut, ...bystanders].some((file) => isWithin(file, path));
      return (stats.isDirectory() && emptied) || isHollow(join(root, path)) ? [] : [path];
    });
}

/** A path can lead to a file of another name: through a link, or on a disk that ignores case. */
function trueNameOf(root: string, path: string): string {
  return relative(realpathSync.native(root), realpathSync.native(join(root, path)));
}
