import {
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent, remove } from "../core/files.ts";
import { folderOf, isWithin, nameOf, upwardFrom } from "../core/paths.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { type GitOptions, git, splitNul } from "../git/run.ts";
import { diffTrees } from "../git/trees.ts";
import { cleanUntracked, type SlotContents } from "./clean-untracked.ts";
import type { RealityOptions } from "./options.ts";
import { makeFolder } from "./scan.ts";
import type { Slot } from "./slot.ts";

/** Whatever the user's own settings say, a changed file in a slot must never pass for a clean one. */
const STRICT = ["core.trustctime=true", "core.checkStat=default", "core.fileMode=true", "core.untrackedCache=false"];

export function slotIndex(slot: Slot): string {
  return join(slot.dir, "index");
}

/** Git options that pair the user's configuration (filters, sparse patterns) with the slot's files and index. */
export function slotOptions(objectStore: ObjectStore, slot: Slot): GitOptions {
  const env = { GIT_DIR: objectStore.repository.gitDir, GIT_WORK_TREE: slot.root, GIT_INDEX_FILE: slotIndex(slot) };
  return objectStore.options({ cwd: slot.root, env, config: STRICT });
}

/**
 * Makes a slot hold exactly `tree`, apart from the untracked paths in `keep`. The cost follows what differs, unless
 * the slot has to start afresh. The caller records the contents once they are complete.
 */
export async function checkOut(
  realityOptions: RealityOptions,
  slot: Slot,
  tree: string,
  keep: readonly string[],
  keepsBuilds: boolean,
): Promise<SlotContents> {
  const { checkoutKey } = realityOptions.gitState;
  const before = slot.state.contents;
  slot.state.contents = undefined;
  const reused =
    before?.checkoutKey === checkoutKey &&
    (await reuse(realityOptions, slot, before, tree, keep, keepsBuilds).catch(giveUp));
  const folderState = reused || (await startAfresh(realityOptions, slot, tree));
  return {
    ...folderState,
    tree,
    checkoutKey,
    folderMode: statSync(slot.root).mode,
    cleanAtMs: diskClockMs(slot),
  };
}

type FolderState = Pick<SlotContents, "folders" | "withUntracked" | "isSettled" | "holdsBuilds">;

export function diskClockMs(slot: Slot): number {
  const stamp = join(slot.dir, "stamp");
  writeFileSync(stamp, "");
  return statSync(stamp).ctimeMs;
}

async function reuse(
  { objectStore, reader }: RealityOptions,
  slot: Slot,
  before: SlotContents,
  tree: string,
  keep: readonly string[],
  keepsBuilds: boolean,
): Promise<FolderState | false> {
  const diff = await diffTrees(objectStore, before.tree, tree);
  // New attributes can change files that Git sees no reason to write again.
  if (diff.files.some(({ path }) => nameOf(path) === ".gitattributes")) return false;
  const { mode } = lstatSync(slot.root);
  if (before.folderMode === undefined || (mode & constants.S_IFMT) !== constants.S_IFDIR) return false;
  if (mode !== before.folderMode) chmodSync(slot.root, before.folderMode);
  const { withUntracked, holdsBuilds } = await cleanUntracked(slot.root, before, keep, keepsBuilds, reader);
  const options = slotOptions(objectStore, slot);
  const isSameTree = tree === before.tree;
  // Looking takes a third of the time of a reset, since Git does it on every core and writes no index.
  const isIntact = isSameTree && before.isSettled && (await git(["diff-files", "--name-only"], options)) === "";
  if (!isIntact) await git(["read-tree", "-u", "--reset", tree], options);
  const isLater = Math.floor(statSync(slotIndex(slot)).mtimeMs / 1000) > Math.floor(before.cleanAtMs / 1000);
  const folders = new Set(before.folders);
  for (const change of diff.folders) folders[change.new ? "add" : "delete"](change.path);
  // A folder that has left the tree is itself untracked now, and stays on disk if something in it is kept.
  return {
    folders: [...folders].sort(),
    withUntracked: withUntracked.flatMap((folder) => upwardFrom(folder).find((at) => folders.has(at)) ?? []),
    holdsBuilds,
    isSettled: isIntact || (isSameTree && isLater),
  };
}

async function startAfresh({ objectStore }: RealityOptions, slot: Slot, tree: string): Promise<FolderState> {
  for (const path of [slot.root, slotIndex(slot)]) remove(path);
  mkdirSync(slot.root, { recursive: true });
  const listing = await git(["ls-tree", "-r", "-d", "-z", "--name-only", tree], objectStore.options());
  await git(["read-tree", "-u", "--reset", tree], slotOptions(objectStore, slot));
  return { folders: ["", ...splitNul(listing)].sort(), withUntracked: [], isSettled: false };
}

/** Whatever a run did to a slot, starting afresh mends it. */
function giveUp(error: unknown): false {
  if (error instanceof DojoError && error.code === "interrupted") throw error;
  return false;
}

/** A tracked link that names the checkout by its absolute path would lead a run out of the reality. */
export function retargetLinks(checkout: string, { root: reality, seenRoot }: Slot, links: readonly string[]): void {
  if (seenRoot === checkout) return;
  for (const link of links) {
    const path = join(reality, link);
    const target = readLink(path);
    if (target === undefined || !isWithin(target, checkout) || !makeFolder(reality, folderOf(link), "give-up"))
      continue;
    remove(path);
    symlinkSync(reality + target.slice(checkout.length), path);
  }
}

function readLink(path: string): string | undefined {
  return ifPresent(() => (lstatSync(path).isSymbolicLink() ? readlinkSync(path) : undefined));
}
