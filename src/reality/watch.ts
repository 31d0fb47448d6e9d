import { writeFileSync } from "node:fs";
import { folderOf } from "../core/paths.ts";
import type { Isolation } from "../core/result.ts";
import { PACKAGES } from "../ecosystems/index.ts";
import type { Repository } from "../git/repository.ts";
import { splitNul } from "../git/run.ts";
import { runTool } from "../process/tool.ts";
import type { UntrackedFiles } from "./untracked-files.ts";

const CACHES = PACKAGES.flatMap(({ liveCaches = [] }) => liveCaches).map((name) => ["-name", name]);
const GIT_STATE = ["HEAD", "config", "packed-refs", "refs/heads", "refs/tags", "refs/stash", "reftable", "hooks"];
const MOST_PRUNED = 200;

/** Marks the present moment by the file system's own clock. */
export function startWatch(stamp: string): void {
  writeFileSync(stamp, "");
}

/**
 * The user's paths that have changed since the stamp. A portable reality cannot stop a write to an absolute path, so
 * there the whole checkout is checked. A mounted one can, but reads the user's dependency folders live.
 */
export async function changedSince(
  stamp: string,
  repository: Repository,
  { dependencies, ignored, leftBehind }: UntrackedFiles,
  isolation: Isolation,
): Promise<string[]> {
  const { root, commonDir } = repository;
  const ignoredInsides = [...new Set([...ignored.largeFolders, ...ignored.folders, ...leftBehind])]
    .slice(0, MOST_PRUNED)
    .map((path) => ["-path", `./${path.replace(/[\\*?[\]]/g, "\\$&")}/*`]);
  const installed = dependencies.map(({ path }) => path);
  const [files, gitFiles] =
    isolation === "mounted"
      ? [await findNewer(stamp, root, installed, CACHES), []]
      : await Promise.all([
          findNewer(stamp, root, [""], [["-name", ".git"], ...CACHES, ...ignoredInsides]),
          findNewer(stamp, commonDir, GIT_STATE, []),
        ]);
  const changed = [...files, ...gitFiles.map((path) => `.git/${path}`)];
  // A folder changes with its entries, so it is named only when none of them is: something in it was removed.
  const parents = new Set(changed.filter(Boolean).map(folderOf));
  return changed.filter((path) => !parents.has(path)).map((path) => path || ".");
}

/** `find` walks several times faster than Node. */
async function findNewer(stamp: string, cwd: string, starts: readonly string[], pruned: string[][]): Promise<string[]> {
  if (starts.length === 0) return [];
  const tops = starts.map((start) => (start === "" ? "." : `./${start}`));
  const prunes = pruned.flatMap((match) => [...match, "-prune", "-o"]);
  const { stdout } = await runTool("find", [...tops, ...prunes, "-cnewer", stamp, "-print0"], { cwd });
  return splitNul(stdout.toString()).map((path) => path.slice(2));
}
