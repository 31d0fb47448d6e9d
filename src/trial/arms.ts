import { createReadStream, existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Readable } from "node:stream";
import { DojoError, messageOf } from "../core/errors.ts";
import type { Arm } from "../core/result.ts";
import { settleAll } from "../core/settle-all.ts";
import { listSome } from "../core/words.ts";
import { applyPatch, LARGEST_PATCH_BYTES } from "../git/patch.ts";
import { defaultBranch, mergeBase, requireHead, resolveCommit } from "../git/refs.ts";
import { borrowFromModules, inlineSubmodules } from "../git/submodules.ts";
import { diffTrees, GITLINK, type TreeDiff } from "../git/trees.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { differsOnlyByStrayFiles } from "./stray-files.ts";

const WORKING_TREE = "working tree";

export interface ArmsRequest {
  cwd: string;
  baseline?: string;
  /** Each a ref, the path of a patch, or "-" for a patch on standard input. None means the working tree. */
  candidates?: readonly string[];
  /** In place of those, a patch itself. */
  patch?: Buffer;
  /** In place of all those, arms that were chosen earlier. */
  pinned?: { baseline: Arm; candidates: readonly Arm[] };
}

export interface Arms {
  baseline: Arm;
  candidate: Arm;
  diff: TreeDiff;
}

/** Rival candidates get one baseline, so that their verdicts can be compared. */
export async function chooseArms(checkout: Checkout, request: ArmsRequest): Promise<[Arms, ...Arms[]]> {
  const { pinned } = request;
  if (pinned)
    return (await settleAll(pinned.candidates.map((each) => armsOf(checkout, pinned.baseline, each)))) as [
      Arms,
      ...Arms[],
    ];
  const head = await commitArm(checkout, "HEAD", requireHead(checkout.repository));
  const named = request.baseline === undefined ? undefined : await namedArm(checkout, request.baseline);
  const candidates: Arm[] = [];
  for (const name of request.candidates?.length ? new Set(request.candidates) : [undefined]) {
    const base = named ?? head;
    candidates.push(
      await (request.patch
        ? patchedArm(checkout, base, request.patch, "the given diff")
        : candidateArm(checkout, request.cwd, name, base)),
    );
  }
  const usual = named
    ? [named]
    : await settleAll(candidates.map((candidate) => usualBaseline(checkout, head, candidate)));
  const baseline = usual.find((arm) => usual.every(({ commit }) => commit === arm.commit)) ?? head;
  const arms: Arms[] = [];
  for (const candidate of candidates) arms.push(await armsOf(checkout, baseline, candidate));
  return arms as [Arms, ...Arms[]];
}

export function armsOf(checkout: Checkout, baseline: Arm, candidate: Arm): Promise<Arms> {
  const isShallow = existsSync(join(checkout.repository.commonDir, "shallow"));
  if (baseline.tree === candidate.tree) {
    throw new DojoError(
      "no_change",
      `There is nothing to compare: ${baseline.label} and ${candidate.label} hold the same files.`,
      `Make a change, or name the two sides with --baseline and --candidate.${isShallow ? " This clone is shallow: `git fetch --unshallow` brings the history to compare with." : ""}`,
    );
  }
  return withChangedSubmodules(checkout, baseline, candidate);
}

async function candidateArm(checkout: Checkout, cwd: string, candidate: string | undefined, base: Arm): Promise<Arm> {
  const { objectStore, snapshot } = checkout;
  if (candidate === undefined) {
    if (snapshot.conflicted.length > 0) {
      throw new DojoError(
        "conflict",
        `A merge or rebase is in progress, with conflicts in ${listSome(snapshot.conflicted)}.`,
        "Resolve them and `git add` the files, or abort it.",
      );
    }
    return { label: WORKING_TREE, tree: snapshot.tree, commit: requireHead(objectStore.repository) };
  }
  const path = resolve(cwd, candidate);
  const commit = candidate === "-" ? undefined : await resolveCommit(objectStore.repository, candidate);
  if (commit !== undefined) return commitArm(checkout, candidate, commit);
  if (candidate !== "-" && !existsSync(path)) {
    throw new DojoError("bad_ref", `"${candidate}" is neither a commit nor a patch file.`, "Check the name.");
  }
  const label = candidate === "-" ? "the patch on standard input" : relative(cwd, path);
  const bytes = await readPatch(candidate === "-" ? process.stdin : createReadStream(path), label);
  return patchedArm(checkout, base, bytes, label);
}

async function patchedArm({ objectStore }: Checkout, base: Arm, patch: Buffer, label: string): Promise<Arm> {
  return { label, tree: await applyPatch(objectStore, base.tree, patch, label), commit: base.commit };
}

/** HEAD, unless the candidate is HEAD itself or has branched off: then the commit that its own work starts from. */
async function usualBaseline(checkout: Checkout, head: Arm, candidate: Arm): Promise<Arm> {
  const { repository } = checkout.objectStore;
  if (candidate.commit !== head.commit) {
    const base = await mergeBase(repository, head.commit, candidate.commit);
    const diverged = base !== undefined && base !== head.commit && base !== candidate.commit;
    return diverged ? commitArm(checkout, "merge base with HEAD", base) : head;
  }
  let forkPoint: Promise<Arm | undefined> | undefined;
  const fork = (): Promise<Arm | undefined> => (forkPoint ??= forkPointArm(checkout, head));
  const hasStrayFiles =
    candidate.label === WORKING_TREE &&
    candidate.tree !== head.tree &&
    (await differsOnlyByStrayFiles(checkout, head.tree, async () => (await fork()) !== undefined));
  if (candidate.tree !== head.tree && !hasStrayFiles) return head;
  const parent = async (): Promise<Arm> => {
    const commit = await resolveCommit(repository, "HEAD^");
    return commit === undefined ? head : commitArm(checkout, "HEAD^", commit);
  };
  const baseline = (await fork()) ?? (await parent());
  if (hasStrayFiles && baseline !== head)
    checkout.notices.push({
      code: "stray-files",
      message: `Only untracked files differ from HEAD (${listSome(checkout.snapshot.untracked)}), so this trial covers committed work too. To try them alone, give --baseline HEAD.`,
    });
  return baseline;
}

/** Where HEAD's own commits leave the default branch, if it has any. */
async function forkPointArm(checkout: Checkout, head: Arm): Promise<Arm | undefined> {
  const { repository } = checkout.objectStore;
  const branch = await defaultBranch(repository);
  const base = branch && (await mergeBase(repository, head.commit, branch));
  return base && base !== head.commit ? commitArm(checkout, `merge base with ${branch}`, base) : undefined;
}

export async function namedArm(checkout: Checkout, ref: string): Promise<Arm> {
  // The snapshot from which an agent started is a commit in the object store.
  const inObjectStore = async (): Promise<string | undefined> =>
    /^[0-9a-f]{7,64}$/.test(ref) ? (await checkout.reader.object(`${ref}^{commit}`))?.id : undefined;
  const commit = (await resolveCommit(checkout.objectStore.repository, ref)) ?? (await inObjectStore());
  if (commit !== undefined) return commitArm(checkout, ref, commit);
  throw new DojoError(
    "bad_ref",
    `The baseline "${ref}" is not a commit here.`,
    "Check the name, or `git fetch` it first.",
  );
}

async function commitArm({ objectStore, reader, snapshot }: Checkout, name: string, commit: string): Promise<Arm> {
  const tree = await reader.object(`${commit}^{tree}`);
  if (tree === undefined) throw new DojoError("bad_ref", `The files of ${name} are missing.`, "Run `git fsck`.");
  const short = commit.slice(0, 7);
  const label = commit.startsWith(name) ? short : `${name} (${short})`;
  return { label, tree: await inlineSubmodules(objectStore, tree.id, snapshot.submodules), commit };
}

/** A submodule that differs between the arms must have its files in both, checked out here or not. */
async function withChangedSubmodules(checkout: Checkout, baseline: Arm, candidate: Arm): Promise<Arms> {
  const { objectStore } = checkout;
  const diff = await diffTrees(objectStore, baseline.tree, candidate.tree);
  const paths = diff.files
    .filter((file) => file.old?.mode === GITLINK || file.new?.mode === GITLINK)
    .map(({ path }) => path);
  if (paths.length === 0) return { baseline, candidate, diff };
  borrowFromModules(objectStore);
  checkout.reader.close();
  const inlined = async (arm: Arm): Promise<Arm> => ({
    ...arm,
    tree: await inlineSubmodules(objectStore, arm.tree, paths),
  });
  return withChangedSubmodules(checkout, await inlined(baseline), await inlined(candidate));
}

async function readPatch(stream: Readable, label: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > LARGEST_PATCH_BYTES) throw new Error("it is larger than 64 MB");
      chunks.push(chunk);
    }
  } catch (error) {
    const hint = "Give a patch file, or commit the change and name the commit.";
    throw new DojoError("bad_patch", `${label} cannot be read as a patch: ${messageOf(error)}.`, hint);
  }
  return Buffer.concat(chunks);
}
