import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { ifPresent, listFolder, remove } from "../core/files.ts";
import { noteDropped } from "./dropped.ts";
import type { ObjectStore } from "./object-store.ts";
import { asLines, type ListedObject, linesOf, listObjects, loosePath, removeObjects } from "./objects.ts";
import { type GitOptions, git } from "./run.ts";

const LARGEST_LFS_POINTER_BYTES = 1024;

export interface PrunedObjects {
  ids: Set<string>;
  bytes: number;
}

/** Drops the object store's objects that were written before a time and that no root reaches. The caller locks the object store. */
export async function pruneObjectStore(
  objectStore: ObjectStore,
  roots: ReadonlySet<string>,
  before: Date,
  dryRun: boolean,
): Promise<PrunedObjects> {
  const own = objectStore.options({ env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: "" } });
  const objects = await listObjects(own);
  const isRecent = (path: string): boolean => (ifPresent(() => statSync(path))?.mtimeMs ?? 0) >= before.getTime();
  const starts = objects.filter(({ id }) => roots.has(id) || isRecent(loosePath(objectStore.objectsDir, id)));
  const reached = await reachedFrom(objectStore, starts, new Set(objects.map(({ id }) => id)));
  const [kept, dropped] = [objects.filter(({ id }) => reached.has(id)), objects.filter(({ id }) => !reached.has(id))];
  const largeFiles = (await unusedLfsFiles(objectStore, kept, own)).filter((path) => !isRecent(path));
  const sizes = [...dropped.map(({ diskBytes }) => diskBytes), ...largeFiles.map((path) => statSync(path).size)];
  const ids = new Set(dropped.map(({ id }) => id));
  if (!dryRun && sizes.length > 0) {
    noteDropped(objectStore, before);
    await removeObjects(objectStore.objectsDir, ids, own);
    for (const path of largeFiles) remove(path);
  }
  return { ids, bytes: sizes.reduce((sum, bytes) => sum + bytes, 0) };
}

/** It follows a commit's parents only within the object store, since the user's history may be long, or pruned. */
async function reachedFrom(
  objectStore: ObjectStore,
  starts: ListedObject[],
  inObjectStore: ReadonlySet<string>,
): Promise<Set<string>> {
  const list = (flags: string[], ids: string[]): Promise<string> =>
    git(["rev-list", "--no-walk", ...flags, "--stdin"], objectStore.options({ input: asLines(ids) }));
  const roots = new Set(starts.map(({ id }) => id));
  for (let commits = starts.flatMap(({ id, type }) => (type === "commit" ? id : [])); commits.length > 0; ) {
    commits = (await list(["--parents"], commits)).split(/\s/).filter((id) => inObjectStore.has(id) && !roots.has(id));
    for (const id of commits) roots.add(id);
  }
  if (roots.size === 0) return roots;
  return new Set([
    ...roots,
    ...linesOf(await list(["--objects", "--no-object-names", "--missing=allow-any"], [...roots])),
  ]);
}

async function unusedLfsFiles({ home }: ObjectStore, kept: ListedObject[], options: GitOptions): Promise<string[]> {
  const inside = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));
  const files = inside(join(home, "lfs", "objects"))
    .flatMap(inside)
    .flatMap(inside);
  if (files.length === 0) return [];
  const small = kept.filter(({ type, bytes }) => type === "blob" && bytes <= LARGEST_LFS_POINTER_BYTES);
  const pointers = await git(["cat-file", "--batch"], { ...options, input: asLines(small.map(({ id }) => id)) });
  const used = new Set(pointers.match(/(?<=^oid sha256:)[0-9a-f]{64}/gm));
  return files.filter((path) => !used.has(basename(path)));
}
