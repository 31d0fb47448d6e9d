import { isProse } from "../../core/paths.ts";
import { listSome } from "../../core/words.ts";
import { homeOf } from "../../git/locate.ts";
import { ObjectStore } from "../../git/object-store.ts";
import { requireHead } from "../../git/refs.ts";
import { findRepository, type Repository } from "../../git/repository.ts";
import { git } from "../../git/run.ts";
import { takeSnapshot } from "../../git/snapshot.ts";
import { commitTree, diffTrees } from "../../git/trees.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { localPaths } from "../../reality/local-paths.ts";
import { oneLine } from "../../report/paint.ts";
import { forgetOldSessions } from "../../store/sessions.ts";
import { recentlyTried } from "../../store/trials.ts";
import type { HookSession } from "./hook-call.ts";

/** Keeps the checkout as the agent found it, so that a trial can tell its work from the user's own. */
export async function noteStart({ root, notes, store }: HookSession): Promise<void> {
  forgetOldSessions(store);
  if (notes.get(`start ${root}`) !== undefined) return;
  const { objectStore, tree, head } = await snapshotOf(await findRepository(root));
  const isClean = tree === (await git(["rev-parse", `${head}^{tree}`], { cwd: root }));
  notes.claim(`start ${root}`, isClean ? head : await commitTree(objectStore, tree, head));
}

/** One request, and another only once a trial has been run since. */
export async function requestForTrial({ root, notes, store, event }: HookSession): Promise<string | undefined> {
  // `dojo solve` runs the trial itself.
  if (process.env.DOJO_AGENT === "solve") return undefined;
  // An agent may have moved to another worktree, of which there is no snapshot.
  const start = notes.get(`start ${root}`);
  if (event.again || (notes.all("start ").length === 0 && notes.get("edited") === undefined)) return undefined;
  const repository = await findRepository(root);
  const tried = recentlyTried(store, worktreeOf(repository));
  const latest = tried[0]?.id ?? "";
  if (notes.get(`asked in ${root} after ${latest}`) !== undefined) return undefined;
  const { objectStore, tree, head } = await snapshotOf(repository);
  const baseline = start ?? head;
  const changed = (await diffTrees(objectStore, baseline, tree)).files
    .map(({ path }) => path)
    .filter((path) => !isProse(path));
  if (
    changed.length === 0 ||
    tried.some((trial) => trial.tree === tree) ||
    !notes.claim(`asked in ${root} after ${latest}`)
  )
    return undefined;
  const short = baseline.slice(0, 12);
  return [
    `Dojo: no trial has tested these changes: ${oneLine(listSome(changed.map((path) => JSON.stringify(path))))}.`,
    `Call the tool hardknock_run_trial with baseline "${short}" and cwd ${oneLine(JSON.stringify(root))}, or run \`dojo trial --baseline ${short}\` there, and report its verdict.`,
    start === undefined ? "That baseline is HEAD." : "That baseline is the checkout as you found it.",
    "If a trial makes no sense here, say why and stop.",
  ].join(" ");
}

async function snapshotOf(repository: Repository): Promise<{ objectStore: ObjectStore; tree: string; head: string }> {
  const objectStore = new ObjectStore(repository, homeOf(repository));
  return { objectStore, head: requireHead(repository), tree: (await takeSnapshot(objectStore, localPaths)).tree };
}
