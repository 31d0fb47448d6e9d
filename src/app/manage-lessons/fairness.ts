import { DojoError } from "../../core/errors.ts";
import type { HeldRecord } from "../../core/records.ts";
import type { Arm, TrialResult } from "../../core/result.ts";
import { listSome } from "../../core/words.ts";
import { mergeBase } from "../../git/refs.ts";
import { git } from "../../git/run.ts";
import { diffTrees } from "../../git/trees.ts";
import { stateOfContent } from "../../lesson/conditions.ts";
import { isLiteral } from "../../lesson/scope.ts";
import { inTimeOrder, isProof, type Proof } from "../../lesson/status.ts";
import { type Objection, preferWorked, scoresIn } from "../../lesson/weigh-evidence.ts";
import { namedArm } from "../../trial/arms.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { trialsIn } from "./prior-evidence.ts";
import type { Control, Proving, Unfairness } from "./proving.ts";
import { unmetNeed } from "./unmet-needs.ts";

const MOST_CHANGES_READ = 20;
const MOST_COMMITS_TRIED = 3;

/**
 * A refutation withdraws a lesson from the whole team, so a run has to be shown fair: its code is committed, the lesson
 * still holds here on earlier code if it ever held, and the run had what the code since then asks for.
 */
export async function unfairnessOf(
  checkout: Checkout,
  proving: Proving,
  records: readonly HeldRecord[],
  { result, objection }: { result: TrialResult; objection: Objection },
): Promise<Unfairness | undefined> {
  if (proving.once)
    return { cause: "that trial was not run to test the lesson", remedy: "Run `dojo lesson verify` on it." };
  const head = await namedArm(checkout, "HEAD");
  const uncommitted = (await diffTrees(checkout.objectStore, head.tree, checkout.snapshot.tree)).files;
  if (uncommitted.length > 0)
    return {
      cause: "the checkout has uncommitted changes",
      remedy: `Commit or stash ${listSome(uncommitted.map(({ path }) => path))}, and verify it again.`,
    };

  const proofs = inTimeOrder(records).filter(isProof);
  const control = proofs.length > 0 ? await findControl(checkout, proving, proofs, head, objection) : undefined;
  const need = await unmetNeed(checkout, proving.claim, result, control);
  if (need || control || proofs.length === 0) return need;

  const trials = trialsIn(proofs);
  if (result.sandbox && !trials.some(({ sandboxed }) => sandboxed))
    return { cause: "it has never been proven in the sandbox", remedy: "Verify it with --no-sandbox." };
  // A person's word alone leaves no code to go back to.
  if (trials.length === 0) return undefined;
  const inBranch = await Promise.all(trials.map(({ commit }) => isAncestor(checkout, commit, head)));
  if (!inBranch.includes(true))
    return {
      cause: "this branch lacks the commit at which it was proven",
      remedy: "Verify it on a branch that has that commit.",
    };
  return {
    cause: "it does not hold here on the code that proved it either, so this machine differs",
    remedy:
      "Give it the variables, files, services and tools that it was proven with, and verify it again. If it no longer holds for anyone, use `dojo lesson retire`.",
  };
}

async function findControl(
  checkout: Checkout,
  { runOn }: Proving,
  proofs: readonly Proof[],
  head: Arm,
  { against }: Objection,
): Promise<Control | undefined> {
  for (const code of await earlierCode(checkout, proofs, head)) {
    const result = await runOn?.(code).catch((error: unknown) => {
      if (error instanceof DojoError && error.code !== "interrupted") return undefined;
      throw error;
    });
    if (result && preferWorked(result) && (against === "prefer" || scoresIn(result).avoid.failed > 0))
      return { tree: code.tree, result };
  }
  return undefined;
}

/** The code of its latest proof. Where that was squashed or never committed, commits that hold the same named files. */
async function earlierCode(checkout: Checkout, proofs: readonly Proof[], head: Arm): Promise<Arm[]> {
  const { repository, reader } = checkout;
  const trials = trialsIn(proofs);
  if (trials.some(({ tree }) => tree === head.tree)) return [];
  const commits: string[] = [];
  for (const { commit, tree } of trials.toReversed()) {
    if (!(await isAncestor(checkout, commit, head))) continue;
    if ((await reader.object(tree))?.type === "tree") return [{ label: "the code that proved it", tree, commit }];
    commits.push(commit);
    break;
  }
  const named = Object.entries(proofs.at(-1)?.body.conditions.files ?? {}).filter(([path]) => isLiteral(path));
  const log = async (paths: string[]): Promise<string[]> => {
    const args = ["rev-list", "--first-parent", `-n${MOST_CHANGES_READ}`, head.commit, "--", ...paths];
    return (await git(args, { cwd: repository.root })).split("\n").filter(Boolean);
  };
  const changes = [...(await log(named.map(([path]) => path))), ...(await log([]))];
  const found = new Map<string, Arm>();
  for (const ref of [...commits, ...changes.map((change) => `${change}^`)]) {
    const commit = (await reader.object(`${ref}^{commit}`))?.id;
    if (commit === undefined || found.size === MOST_COMMITS_TRIED) continue;
    const files = await Promise.all(named.map(([path]) => reader.object(`${commit}:${path}`)));
    if (!named.every(([, states], at) => states.includes(stateOfContent(files[at]?.content)))) continue;
    const code = await namedArm(checkout, commit);
    if (code.tree !== head.tree) found.set(code.tree, code);
  }
  return [...found.values()];
}

async function isAncestor({ repository }: Checkout, commit: string, head: Arm): Promise<boolean> {
  return (await mergeBase(repository, head.commit, commit)) === commit;
}
