import { realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent, listFolder } from "../core/files.ts";
import { listSome } from "../core/words.ts";
import type { Worktree } from "../core/worktree.ts";
import { findRepository, type Repository } from "./repository.ts";
import { git } from "./run.ts";

export function worktreeOf({ gitDir, commonDir }: Pick<Repository, "gitDir" | "commonDir">): Worktree {
  if (gitDir === commonDir) return { id: "main", isOnly: listFolder(join(commonDir, "worktrees")).length === 0 };
  // Git gives a removed worktree's name to the next one. It writes this file once, and leaves it alone on a move.
  const madeAt = statSync(join(gitDir, "commondir")).mtimeMs;
  return { id: `${basename(gitDir)}@${Math.floor(madeAt)}`, isOnly: false };
}

/** Resolves a folder from `cwd`, and refuses one that is in no worktree of `cwd`'s repository. */
export async function folderInWorktrees(cwd: string, folder: string): Promise<string> {
  const real = ifPresent(() => realpathSync.native(resolve(cwd, folder)));
  const own = await findRepository(cwd);
  const roots = await worktreeRoots(own);
  const found = real && statSync(real).isDirectory() ? await findRepository(real).catch(() => undefined) : undefined;
  if (real && found?.commonDir === own.commonDir && roots.includes(found.root)) return real;
  throw new DojoError(
    "usage",
    `${folder} is not a folder in a worktree of this repository.`,
    `Its worktrees are ${listSome(roots, 8)}.`,
  );
}

export async function worktreeRoots({ root }: Repository): Promise<string[]> {
  const lines = (await git(["worktree", "list", "--porcelain"], { cwd: root })).split("\n");
  const listed = lines.flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []);
  // Where the Git folder is kept apart, as a submodule's is, Git lists that folder in place of the checkout.
  const checkouts = listed.filter((path) => ifPresent(() => statSync(join(path, ".git"))));
  return [...new Set([root, ...checkouts.map((path) => realpathSync.native(path))])];
}
