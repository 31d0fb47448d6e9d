import { randomUUID } from "node:crypto";
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { systemCodeOf } from "../core/errors.ts";
import { folderOf, upwardFrom } from "../core/paths.ts";
import { git, joinNul } from "./run.ts";
import type { Change } from "./trees.ts";
import type { Vault } from "./vault.ts";

/**
 * Gives the checkout's files the new side of each change, and leaves the index alone. Git first writes every file
 * elsewhere, with the user's filters, and each then moves into place whole.
 */
export function writeFiles(vault: Vault, tree: string, changes: readonly Change[]): Promise<void> {
  const { root } = vault.repository;
  const written = changes.filter((change) => change.new).map(({ path }) => path);
  return vault.withScratch((staging) =>
    vault.withIndex(async (options) => {
      await git(["read-tree", tree], options);
      await git(["checkout-index", "-z", "--stdin", `--prefix=${staging}/`], { ...options, input: joinNul(written) });
      for (const { path } of changes.filter((change) => !change.new)) removeWithEmptyFolders(root, path);
      for (const path of written) moveIntoPlace(join(staging, path), join(root, path));
    }),
  );
}

function removeWithEmptyFolders(root: string, path: string): void {
  rmSync(join(root, path), { force: true });
  try {
    for (const folder of upwardFrom(folderOf(path)).slice(0, -1)) rmdirSync(join(root, folder));
  } catch {
    // The first folder that still holds something ends the climb.
  }
}

function moveIntoPlace(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    // A linked worktree may be on another disk than the Git folder.
    if (systemCodeOf(error) !== "EXDEV") throw error;
    const draft = join(dirname(to), `.dojo-${randomUUID()}`);
    if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from), draft);
    else copyFileSync(from, draft, constants.COPYFILE_EXCL);
    renameSync(draft, to);
  }
}
