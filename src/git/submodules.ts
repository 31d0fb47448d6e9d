import { existsSync } from "node:fs";
import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { listFolder } from "../core/files.ts";
import type { ObjectStore } from "./object-store.ts";
import { tryGit } from "./run.ts";
import { type Edit, editTree, GITLINK, listTree } from "./trees.ts";

/** Puts the files of the named submodules in place of their gitlinks, as a snapshot has them. */
export async function inlineSubmodules(
  objectStore: ObjectStore,
  tree: string,
  paths: readonly string[],
): Promise<string> {
  if (paths.length === 0) return tree;
  return editTree(objectStore, tree, await expand(objectStore, await listTree(objectStore, tree), new Set(paths)));
}

/** Makes the commits of submodules that are not checked out readable too. */
export function borrowFromModules(
  objectStore: ObjectStore,
  folder = join(objectStore.repository.gitDir, "modules"),
): void {
  for (const name of listFolder(folder)) {
    const path = join(folder, name);
    const isGitDir = existsSync(join(path, "HEAD")) && existsSync(join(path, "objects"));
    if (isGitDir) objectStore.borrowFrom(path);
    borrowFromModules(objectStore, isGitDir ? join(path, "modules") : path);
  }
}

async function expand(objectStore: ObjectStore, files: readonly Edit[], wanted: ReadonlySet<string>): Promise<Edit[]> {
  let edits: Edit[] = [];
  for (const { path, entry } of files) {
    if (entry?.mode !== GITLINK || !wanted.has(path)) continue;
    if ((await tryGit(["cat-file", "-e", entry.id], objectStore.options())).exitCode !== 0) {
      throw new DojoError(
        "submodule",
        `The trial needs commit ${entry.id.slice(0, 7)} of the submodule ${path}, which is not on this machine.`,
        "Run `git submodule update --init --recursive`, or fetch that commit in the submodule.",
      );
    }
    const inner = await listTree(objectStore, entry.id, `${path}/`);
    edits = edits.concat({ path, entry: undefined }, inner, await expand(objectStore, inner, wanted));
  }
  return edits;
}
