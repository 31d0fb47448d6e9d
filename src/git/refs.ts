import { DojoError } from "../core/errors.ts";
import type { Repository } from "./repository.ts";
import { git, tryGit } from "./run.ts";

const DEFAULT_BRANCHES = [
  "refs/remotes/origin/HEAD",
  "refs/remotes/origin/main",
  "refs/remotes/origin/master",
  "refs/heads/main",
  "refs/heads/master",
  "refs/heads/trunk",
];

export function requireHead({ head }: Repository): string {
  if (head !== undefined) return head;
  throw new DojoError(
    "no_commit",
    "This repository has no commit yet, so there is no baseline to compare with.",
    "Commit the code as it was before the change, then run `dojo trial`.",
  );
}

export function resolveCommit(repository: Repository, ref: string): Promise<string | undefined> {
  return answer(repository, ["rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`]);
}

export function mergeBase(repository: Repository, a: string, b: string): Promise<string | undefined> {
  return answer(repository, ["merge-base", a, b]);
}

/** How many commits lead up to `commit` that `branch` lacks. */
export async function commitsBeyond(repository: Repository, branch: string, commit: string): Promise<number> {
  return Number((await answer(repository, ["rev-list", "--count", `${branch}..${commit}`, "--"])) ?? 0);
}

/** The short name of the branch that work is merged into. */
export async function defaultBranch({ root }: Repository): Promise<string | undefined> {
  const listing = await git(["for-each-ref", "--format=%(refname) %(symref)", ...DEFAULT_BRANCHES], { cwd: root });
  const found = new Map(listing.split("\n").map((line) => line.split(" ") as [string, string]));
  const ref = DEFAULT_BRANCHES.find((name) => found.has(name));
  return ref && (found.get(ref) || ref).replace(/^refs\/\w+\//, "");
}

async function answer({ root }: Repository, args: string[]): Promise<string | undefined> {
  const result = await tryGit(args, { cwd: root });
  return result.exitCode === 0 ? result.stdout.toString().trim() : undefined;
}
