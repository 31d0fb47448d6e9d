import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder, remove } from "../core/files.ts";
import { type GitOptions, git } from "./run.ts";

export interface ListedObject {
  id: string;
  type: string;
  bytes: number;
  diskBytes: number;
}

/** Describes those of `ids` that exist, or every object, reachable or not. */
export async function listObjects(options: GitOptions, ids?: readonly string[]): Promise<ListedObject[]> {
  const format = "--batch-check=%(objectname) %(objecttype) %(objectsize) %(objectsize:disk)";
  const args = ["cat-file", format, "--buffer", ...(ids ? [] : ["--batch-all-objects", "--unordered"])];
  const listing = await git(args, { ...options, input: asLines(ids ?? []) });
  return linesOf(listing).flatMap((line) => {
    const [id = "", type = "", bytes, diskBytes] = line.split(" ");
    return bytes === undefined ? [] : { id, type, bytes: Number(bytes), diskBytes: Number(diskBytes) };
  });
}

export function loosePath(objectsDir: string, id: string): string {
  return join(objectsDir, id.slice(0, 2), id.slice(2));
}

/**
 * Deletes some objects that nothing refers to, and no others. `git gc --prune=now` would also take the user's dropped
 * stashes and abandoned commits, and is not safe beside other Git commands.
 */
export async function removeObjects(objectsDir: string, ids: ReadonlySet<string>, options: GitOptions): Promise<void> {
  if (ids.size === 0) return;
  for (const id of ids) remove(loosePath(objectsDir, id));
  const folder = join(objectsDir, "pack");
  for (const index of listFolder(folder).filter((name) => /^pack-\w+\.idx$/.test(name))) {
    const pack = index.replace(/\.idx$/, "");
    const members = await membersOf(join(folder, index), options);
    const kept = members.filter((id) => !ids.has(id));
    if (kept.length === members.length) continue;
    if (kept.length > 0) {
      const args = ["pack-objects", "-q", "--window=1", "--delta-base-offset", join(folder, "pack")];
      for (const name of linesOf(await git(args, { ...options, input: asLines(kept) })))
        for (const mark of ["promisor", "keep"].filter((each) => existsSync(join(folder, `${pack}.${each}`))))
          writeFileSync(join(folder, `pack-${name}.${mark}`), "");
    }
    // What lists the pack goes before the pack. Git makes a multi-pack index anew.
    for (const name of listFolder(folder).filter((each) => each.startsWith("multi-pack-index")))
      remove(join(folder, name));
    remove(join(folder, index));
    for (const name of listFolder(folder).filter((each) => each.startsWith(`${pack}.`))) remove(join(folder, name));
  }
}

/** In the pack's own order, which keeps related objects together. */
async function membersOf(index: string, options: GitOptions): Promise<string[]> {
  return linesOf(await git(["show-index"], { ...options, input: readFileSync(index) }))
    .map((line) => line.split(" "))
    .sort(([a], [b]) => Number(a) - Number(b))
    .map(([, id = ""]) => id);
}

export function linesOf(output: string): string[] {
  return output.split("\n").filter((line) => line !== "");
}

export function asLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}
