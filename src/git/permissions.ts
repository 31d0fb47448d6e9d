import { chmodSync, chownSync, lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { systemCodeOf } from "../core/errors.ts";
import { ifPresent } from "../core/files.ts";
import type { ObjectStore } from "./object-store.ts";
import { git, splitNul } from "./run.ts";
import { type Change, isFile } from "./trees.ts";

const EXECUTABLE = "100755";

/**
 * Gives each new file in `staging` the permissions and owner of the checkout's file that it replaces or renames. Git
 * knows only whether a file is executable, and would make a private file readable by all.
 */
export async function copyPermissions(
  objectStore: ObjectStore,
  trees: { from: string; to: string },
  changes: readonly Change[],
  staging: string,
): Promise<void> {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const mayRename = changes.some((change) => !change.old) && changes.some((change) => !change.new);
  const oldPaths = mayRename ? await renames(objectStore, trees.from, trees.to) : undefined;
  for (const { path, new: entry } of changes) {
    const oldPath = oldPaths?.get(path) ?? path;
    const old = byPath.get(oldPath)?.old;
    const stats = ifPresent(() => lstatSync(join(objectStore.repository.root, oldPath)));
    if (!isFile(entry) || !old || !stats?.isFile()) continue;
    const mode = stats.mode & 0o7777;
    const changed = entry.mode === EXECUTABLE ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
    copyOwner(stats, join(staging, path));
    chmodSync(join(staging, path), entry.mode === old.mode ? mode : changed);
  }
}

/** The old path of each renamed file, by its new one. */
async function renames(objectStore: ObjectStore, from: string, to: string): Promise<Map<string, string>> {
  const args = ["diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", from, to];
  const fields = splitNul(await git(args, objectStore.options()));
  return new Map(fields.flatMap((path, at) => (at % 3 === 2 ? [[path, fields[at - 1] ?? path]] : [])));
}

function copyOwner({ uid, gid }: Stats, path: string): void {
  try {
    chownSync(path, uid, gid);
  } catch (error) {
    // Only root may give a file away, and only to a user that its namespace knows.
    if (!["EPERM", "EINVAL"].includes(systemCodeOf(error) ?? "")) throw error;
  }
}
