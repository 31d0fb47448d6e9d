import { git, splitNul, tryGit } from "../git/run.ts";
import { readStatus } from "../git/status.ts";
import { isIrreplaceable } from "./irreplaceable.ts";
import { isRebuilt } from "./rebuilt.ts";

/** What no commit holds, by paths from the root. A folder ends in "/". */
export interface Unsaved {
  staged: string[];
  modified: string[];
  untracked: string[];
  /** Only those that no build or install brings back, such as `.env`. */
  ignored: string[];
}

export async function readUnsaved(root: string): Promise<Unsaved> {
  const [status, staged] = await Promise.all([
    readStatus({ cwd: root }),
    git(["diff", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=d"], { cwd: root }),
  ]);
  return {
    staged: splitNul(staged),
    modified: status.modified,
    untracked: status.untracked.filter((path) => !isRebuilt(path)),
    ignored: status.ignored.filter(isIrreplaceable),
  };
}

export async function readAliases(root: string): Promise<string[]> {
  const { stdout } = await tryGit(["config", "-z", "--get-regexp", "^alias\\."], { cwd: root });
  return splitNul(stdout.toString()).map((entry) => entry.replace("\n", "="));
}

export async function hasStash(root: string): Promise<boolean> {
  return (await tryGit(["rev-parse", "--verify", "--quiet", "refs/stash"], { cwd: root })).exitCode === 0;
}

export async function isUncommitted(root: string, path: string): Promise<boolean> {
  return (await git(["ls-files", "--others", "--modified", "--", `:(literal)${path}`], { cwd: root })) !== "";
}

export async function ignores(root: string, path: string): Promise<boolean> {
  return (await tryGit(["check-ignore", "--quiet", "--", `./${path}`], { cwd: root })).exitCode === 0;
}

export async function readUnsharedHistory(root: string, isLinked: boolean): Promise<string | undefined> {
  const hasCommit = async (...range: string[]): Promise<boolean> =>
    (await git(["rev-list", "-1", "--ignore-missing", ...range, "--"], { cwd: root })) !== "";
  // Build tools fetch one commit or tag, which no remote branch then holds.
  if (await hasCommit("HEAD", "--not", "--branches", "--remotes", "--tags", "FETCH_HEAD"))
    return "commits that no branch holds";
  if (isLinked) return undefined;
  if (await hasCommit("--branches", "--not", "--remotes", "FETCH_HEAD")) return "commits that were never pushed";
  return (await hasStash(root)) ? "stashed work" : undefined;
}

export async function hasUnmergedWork(root: string, branches: string[]): Promise<boolean> {
  const tips = branches.map((branch) => `refs/heads/${branch}`);
  const others = [...branches.map((branch) => `--exclude=${branch}`), "--branches", "--remotes", "--tags"];
  return (await git(["rev-list", "-1", "--ignore-missing", ...tips, "--not", ...others, "--"], { cwd: root })) !== "";
}
