import { lstatSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent, remove } from "../core/files.ts";
import { folderOf, isWithin } from "../core/paths.ts";
import { type GitOptions, git } from "../git/run.ts";
import { diffTrees } from "../git/trees.ts";
import type { Vault } from "../git/vault.ts";
import { atPath, escapeGlob, find } from "./find.ts";
import { makeFolder } from "./scan.ts";
import type { Slot } from "./slot.ts";

/** Whatever the user's own settings say, a changed file in a slot must never pass for a clean one. */
const STRICT = ["core.trustctime=true", "core.checkStat=default", "core.fileMode=true", "core.untrackedCache=false"];

/**
 * Cargo checks these against the sources itself, and Git gives every file that it rewrites a new time. The programs
 * beside them go, so none from another tree can be run.
 */
const BUILD_CACHES = ["deps", "build", "incremental", ".fingerprint"].map((name) => `**/target/debug/${name}/`);

/** What `git clean` does not see: pipes, sockets, nested repositories and folders that cannot be written. */
const STRAYS = ["-type", "p", "-o", "-type", "s", "-o", "-name", ".git", "-o", "-type", "d", "!", "-perm", "-700"];

export interface CheckoutOrder {
  tree: string;
  checkoutKey: string;
  /** Untracked folders to leave in place. */
  spared: readonly string[];
}

export function slotIndex(slot: Slot): string {
  return join(slot.dir, "index");
}

/** Git options that pair the user's configuration (filters, sparse patterns) with the slot's files and index. */
export function slotOptions(vault: Vault, slot: Slot): GitOptions {
  const env = { GIT_DIR: vault.repository.gitDir, GIT_WORK_TREE: slot.root, GIT_INDEX_FILE: slotIndex(slot) };
  return vault.options({ cwd: slot.root, env, config: STRICT });
}

/** Makes a slot hold exactly `tree`. The cost follows what differs, unless the slot has to start afresh. */
export async function checkOut(vault: Vault, slot: Slot, order: CheckoutOrder): Promise<void> {
  const before = slot.state.checkoutKey === order.checkoutKey ? slot.state.tree : undefined;
  slot.update({ tree: undefined });
  if (before === undefined || !(await tryReuse(vault, slot, before, order))) {
    for (const path of [slot.root, slotIndex(slot)]) remove(path);
    makeFolder(slot.dir, basename(slot.root), "replace");
    await git(["read-tree", "-u", "--reset", order.tree], slotOptions(vault, slot));
  }
  slot.update({ tree: order.tree, checkoutKey: order.checkoutKey });
}

async function tryReuse(vault: Vault, slot: Slot, before: string, { tree, spared }: CheckoutOrder): Promise<boolean> {
  makeFolder(slot.dir, basename(slot.root), "replace");
  remove(join(slot.root, ".git"));
  const options = slotOptions(vault, slot);
  const excludes = [...spared.map((path) => `/${escapeGlob(path)}`), ...BUILD_CACHES].map(
    (path) => `--exclude=${path}`,
  );
  const outcomes = await Promise.allSettled([
    diffTrees(vault, before, tree, ":(glob)**/.gitattributes"),
    find(
      slot.root,
      [""],
      spared.map((path) => atPath(path)),
      STRAYS,
    ),
    git(["clean", "-qffdx", ...excludes], options),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") rethrowInterruption(outcome.reason);
  const [attributes, strays, cleaned] = outcomes;
  if (attributes.status === "rejected" || strays.status === "rejected" || cleaned.status === "rejected") return false;
  // New attributes can change files that Git sees no reason to write again.
  if (attributes.value.files.length > 0 || strays.value.includes("")) return false;
  for (const path of strays.value) remove(join(slot.root, path));
  return git(["read-tree", "-u", "--reset", tree], options).then(() => true, rethrowInterruption);
}

function rethrowInterruption(error: unknown): false {
  if (error instanceof DojoError && error.code === "interrupted") throw error;
  return false;
}

/** A tracked link that names the checkout by its absolute path would lead a run out of the reality. */
export function retargetLinks(checkout: string, reality: string, links: readonly string[]): void {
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
