import { asLines, linesOf } from "../git/objects.ts";
import { type GitOptions, git } from "../git/run.ts";

/** A replace ref could show other objects than those that are stored and signed. */
export const AS_STORED = { GIT_NO_REPLACE_OBJECTS: "1" };

export interface Commit {
  id: string;
  parents: string[];
  /** What it adds or changes. An unusual path is quoted as a C string. */
  files: { path: string; blob: string }[];
}

/** The commits that `tip` has beyond `since`, parents first. Git may have pruned `since`. */
export async function readHistory(root: string, since: string | null, tip: string): Promise<Commit[]> {
  const options: GitOptions = { cwd: root, env: AS_STORED };
  const args = ["rev-list", "--parents", "--topo-order", "--reverse", ...rangeOf(since, [tip])];
  const commits = new Map<string, Commit>();
  for (const [id = "", ...parents] of linesOf(await git(args, options)).map((line) => line.split(" ")))
    commits.set(id, { id, parents, files: [] });
  if (commits.size === 0) return [];
  const diff = ["diff-tree", "--stdin", "-r", "-m", "--root", "--no-renames", "--diff-filter=d"];
  let commit: Commit | undefined;
  for (const line of linesOf(await git(diff, { ...options, input: asLines([...commits.keys()]) }))) {
    const [, blob, path] = /^:\d+ \d+ \w+ (\w+) \w+\t(.*)$/s.exec(line) ?? [];
    if (blob && path) commit?.files.push({ path, blob });
    else commit = commits.get(line);
  }
  return [...commits.values()];
}

export function rangeOf(since: string | null, tips: readonly string[]): string[] {
  return ["--ignore-missing", ...tips, ...(since ? [`^${since}`] : []), "--"];
}
