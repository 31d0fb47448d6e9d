import type { ObjectStore } from "./object-store.ts";
import { type GitOptions, git, joinNul, splitNul } from "./run.ts";

export const GITLINK = "160000";
export const SYMLINK = "120000";
const FOLDER = "040000";

export interface Entry {
  mode: string;
  id: string;
}

/** Sets a path, or with no entry removes it. */
export interface Edit {
  path: string;
  entry: Entry | undefined;
}

export interface Change {
  path: string;
  old: Entry | undefined;
  new: Entry | undefined;
}

export interface TreeDiff {
  files: Change[];
  folders: Change[];
}

export async function diffTrees(objectStore: ObjectStore, from: string, to: string): Promise<TreeDiff> {
  const diff: TreeDiff = { files: [], folders: [] };
  if (from === to) return diff;
  const args = ["diff-tree", "-r", "-t", "-z", "--no-renames", "--ignore-submodules=none", from, to];
  const fields = splitNul(await git(args, objectStore.options()));
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = (fields[at] ?? "").slice(1).split(" ");
    const change = { path: fields[at + 1] ?? "", old: entryOf(oldMode, oldId), new: entryOf(newMode, newId) };
    (oldMode === FOLDER || newMode === FOLDER ? diff.folders : diff.files).push(change);
  }
  return diff;
}

/** Lines added and removed. A binary file counts as one. */
export async function diffSize(objectStore: ObjectStore, from: string, to: string): Promise<number> {
  const counts = (
    await git(["diff-tree", "-r", "--numstat", "--find-renames", from, to], objectStore.options())
  ).matchAll(/^(\S+)\t(\S+)\t/gm);
  return [...counts].reduce(
    (sum, [, added, removed]) => sum + (added === "-" ? 1 : Number(added) + Number(removed)),
    0,
  );
}

/** Every file of a tree, as edits that would place them under `prefix`. */
export async function listTree(objectStore: ObjectStore, tree: string, prefix = ""): Promise<Edit[]> {
  return splitNul(await git(["ls-tree", "-r", "-z", tree], objectStore.options())).map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , id = ""] = line.slice(0, tab).split(" ");
    return { path: prefix + line.slice(tab + 1), entry: { mode, id } };
  });
}

export async function editTree(objectStore: ObjectStore, tree: string, edits: readonly Edit[]): Promise<string> {
  if (edits.length === 0) return tree;
  return objectStore.withIndex(async (options) => {
    await git(["read-tree", tree], options);
    await editIndex(objectStore, edits, options);
    return writeTree(options);
  });
}

export async function editIndex(objectStore: ObjectStore, edits: readonly Edit[], options: GitOptions): Promise<void> {
  if (edits.length === 0) return;
  const nothing = { mode: "0", id: "0".repeat(objectStore.repository.objectFormat === "sha256" ? 64 : 40) };
  const lines = edits.map(({ path, entry = nothing }) => `${entry.mode} ${entry.id}\t${path}`);
  await git(["update-index", "-z", "--index-info"], { ...options, input: joinNul(lines) });
}

export function writeTree(options: GitOptions): Promise<string> {
  // A partial clone lacks the blobs outside its sparse patterns.
  return git(["write-tree", "--missing-ok"], options);
}

export function writeBlob(objectStore: ObjectStore, content: string | Uint8Array): Promise<string> {
  return git(["hash-object", "-w", "--stdin"], objectStore.options({ input: content }));
}

/** Needs no identity from the user. */
export function commitTree(objectStore: ObjectStore, tree: string, parent: string): Promise<string> {
  const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "dojo"],
    [`GIT_${role}_EMAIL`, "dojo@localhost"],
  ]);
  const args = ["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Snapshot for a trial", tree];
  return git(args, objectStore.options({ env: Object.fromEntries(identity) }));
}

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export function isFile(entry: Entry | undefined): entry is Entry {
  return entry?.mode.startsWith("100") ?? false;
}

function entryOf(mode: string, id: string): Entry | undefined {
  return Number(mode) === 0 ? undefined : { mode, id };
}
