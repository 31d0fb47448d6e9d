import { writeFileSync } from "node:fs";
import { folderOf } from "../core/paths.ts";
import type { Isolation } from "../core/result.ts";
import type { Repository } from "../git/repository.ts";
import type { Belongings } from "./belongings.ts";
import { atPath, find } from "./find.ts";

/** The user's own tools write to these all the time. */
const CACHES = [".cache", ".vite", "__pycache__"].map((name) => ["-name", name]);
const GIT_STATE = ["HEAD", "config", "packed-refs", "refs/heads", "refs/tags", "refs/stash", "hooks"];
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
  { dependencies, leftBehind }: Belongings,
  isolation: Isolation,
): Promise<string[]> {
  const newer = ["-cnewer", stamp];
  const { root, commonDir } = repository;
  const ignoredInsides = leftBehind.slice(0, MOST_PRUNED).map((path) => atPath(path, true));
  const [files, gitFiles] =
    isolation === "mounted"
      ? [
          await find(
            root,
            dependencies.map(({ path }) => path),
            CACHES,
            newer,
          ),
          [],
        ]
      : await Promise.all([
          find(root, [""], [["-name", ".git"], ...CACHES, ...ignoredInsides], newer),
          find(commonDir, GIT_STATE, [], newer),
        ]);
  const changed = [...files, ...gitFiles.map((path) => `.git/${path}`)];
  // A folder changes with its entries, so it is named only when none of them is: something in it was removed.
  const parents = new Set(changed.filter(Boolean).map(folderOf));
  return changed.filter((path) => !parents.has(path)).map((path) => path || ".");
}
