import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { remove } from "../core/files.ts";
import { folderOf } from "../core/paths.ts";
import { type Savepoint, takeSavepoint } from "./savepoint.ts";
import { makeFolder } from "./scan.ts";

interface Entry {
  top: string;
  key: string;
}

/** What was made in a slot since it was filled, moved to a folder while the slot holds another tree. */
export interface Shelf {
  folder: string;
  /** Each lies in the folder under its index. */
  moved: Entry[];
  removed: Entry[];
}

/**
 * Moves aside all that differs between a slot as it was filled and a later savepoint. Renaming costs the same for any
 * size. Undefined, with nothing moved, if a run has since changed any of it.
 */
export function shelve(filled: Savepoint, saved: Savepoint, folder: string): Shelf | undefined {
  const shelf: Shelf = { folder, moved: [], removed: [] };
  const leftovers: string[] = [];
  const present = takeSavepoint([...saved.keys()]);
  for (const [top, files] of saved) {
    const [before = new Map<string, string>(), now = new Map<string, string>()] = [filled.get(top), present.get(top)];
    const moving = new Set<string>();
    for (const [key, stamp] of files) {
      const isInMoved = key !== "" && moving.has(folderOf(key));
      if (!isInMoved && before.get(key) === stamp) continue;
      if (now.get(key) !== stamp) return undefined;
      moving.add(key);
      if (!isInMoved) shelf.moved.push({ top, key });
    }
    for (const key of now.keys()) if (!files.has(key) && moving.has(folderOf(key))) leftovers.push(top + key);
    for (const key of before.keys()) if (!files.has(key) && files.has(folderOf(key))) shelf.removed.push({ top, key });
  }
  leftovers.forEach(remove);
  mkdirSync(folder, { recursive: true });
  for (const [at, { top, key }] of shelf.moved.entries()) renameSync(top + key, join(folder, `${at}`));
  return shelf;
}

/** Puts it all back, into a slot that has just been filled with the same contents. */
export function unshelve({ folder, moved, removed }: Shelf): void {
  for (const { top, key } of [...removed, ...moved]) {
    mkdirSync(top, { recursive: true });
    makeFolder(top, folderOf(key), "replace");
    remove(top + key);
  }
  for (const [at, { top, key }] of moved.entries()) renameSync(join(folder, `${at}`), top + key);
}
