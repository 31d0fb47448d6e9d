import { copyFileSync, existsSync, lstatSync, type Stats, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import { settleAll } from "../core/settle-all.ts";
import { manifestsIn } from "./manifests.ts";
import type { ObjectStore } from "./object-store.ts";
import { findRepository, type Repository } from "./repository.ts";
import { type GitOptions, git, joinNul } from "./run.ts";
import { readSpecialEntries, readStatus } from "./status.ts";
import { type Edit, editIndex, listTree, writeTree } from "./trees.ts";
import { variableFilesIn } from "./variable-files.ts";

/** A checkout as it is. The files of submodules and nested repositories are part of the one tree. */
export interface Snapshot {
  tree: string;
  /** What the tree leaves out. A folder ends in "/". */
  leftOut: string[];
  untracked: string[];
  conflicted: string[];
  submodules: string[];
  symlinks: string[];
  /** Tracked, but outside a sparse checkout. */
  absent: string[];
  /** The `.env` and `.npmrc` files in the tree. */
  variableFiles: string[];
  /** The files that may name a dependency by its path. */
  manifests: string[];
  attributeFiles: string[];
  /** The files that differ from the index, if only in their line ends. */
  modified: string[];
  /** Changes whenever the user's index is written. */
  indexStamp: string;
}

/** Picks, from the untracked paths, those that are the machine's and not the change's. */
export type LocalPaths = (untracked: readonly string[]) => (path: string) => boolean;

export function takeSnapshot(
  objectStore: ObjectStore,
  localPaths: LocalPaths,
  repository = objectStore.repository,
): Promise<Snapshot> {
  return objectStore.withScratch(async (index) => {
    const indexStamp = `${repository.gitDir} ${ifPresent(() => statSync(join(repository.gitDir, "index")))?.ctimeMs}`;
    copyIndex(join(repository.gitDir, "index"), index);
    const options = objectStore.options({ cwd: repository.root, env: { GIT_INDEX_FILE: index } });
    const [status, special] = await settleAll([readStatus(options), readSpecialEntries(options)]);
    const statsOf = (path: string): Stats | undefined => ifPresent(() => lstatSync(join(repository.root, path)));

    const isLocal = localPaths(status.untracked);
    const untracked = status.untracked.filter((path) => !isLocal(path));
    const present = new Set(special.skipped.filter(({ path }) => statsOf(path)));
    // Git does not look at these files until their entries are set anew. Under some settings only the entry tells a
    // file's mode and line ends, so it is not dropped.
    const unwatched = [...special.assumedUnchanged, ...present].map(({ path, entry }) => ({
      path,
      entry: statsOf(path)?.isDirectory() === false ? entry : undefined,
    }));
    const snapshot: Snapshot = {
      tree: "",
      leftOut: [...status.ignored, ...status.untracked.filter(isLocal)],
      untracked,
      conflicted: status.conflicted,
      variableFiles: [...special.variableFiles, ...variableFilesIn(joinNul(untracked))],
      manifests: [...special.manifests, ...manifestsIn(joinNul(untracked))],
      attributeFiles: [...special.attributeFiles, ...untracked.filter((path) => path.endsWith(".gitattributes"))],
      modified: [...status.modified, ...untracked],
      indexStamp,
      submodules: [],
      symlinks: [...special.symlinks],
      absent: special.skipped.filter((each) => !present.has(each)).map(({ path }) => path),
    };

    const nested = [
      ...special.gitlinks.filter((path) => existsSync(join(repository.root, path, ".git"))),
      ...untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)),
    ];
    const gone = [...status.deleted, ...status.conflicted, ...special.gitlinks.filter((path) => !statsOf(path))];
    const edits: Edit[] = [...unwatched, ...[...gone, ...nested].map((path) => ({ path, entry: undefined }))];
    for (const path of nested) {
      for (const edit of await includeNested(objectStore, localPaths, repository, path, snapshot)) edits.push(edit);
    }
    await editIndex(objectStore, edits, options);
    const files = [
      ...status.modified,
      ...untracked.filter((path) => !path.endsWith("/")),
      ...unwatched.flatMap(({ path, entry }) => (entry ? path : [])),
    ];
    await addFiles(files, options);
    return { ...snapshot, tree: await writeTree(options) };
  });
}

/** Git finds a same-size edit made in the index's own second only if the copy keeps the index's time. */
export function copyIndex(original: string, copy: string): void {
  const stats = ifPresent(() => statSync(original));
  if (stats === undefined) return;
  copyFileSync(original, copy);
  utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

export async function addFiles(paths: readonly string[], options: GitOptions): Promise<void> {
  if (paths.length === 0) return;
  await git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { ...options, input: joinNul(paths) });
}

async function includeNested(
  objectStore: ObjectStore,
  localPaths: LocalPaths,
  parent: Repository,
  path: string,
  into: Snapshot,
): Promise<Edit[]> {
  const repository = await findRepository(join(parent.root, path));
  // A linked worktree kept inside the checkout is another checkout, and no part of this one.
  if (repository.commonDir === parent.commonDir) return [];
  objectStore.borrowFrom(repository.commonDir);
  const { tree, indexStamp, ...lists } = await takeSnapshot(objectStore, localPaths, repository);
  into.submodules.push(path);
  into.indexStamp += indexStamp;
  for (const key of Object.keys(lists) as (keyof typeof lists)[]) {
    into[key] = into[key].concat(lists[key].map((inner) => `${path}/${inner}`));
  }
  return listTree(objectStore, tree, `${path}/`);
}
