import { existsSync } from "node:fs";
import type { ObjectStore } from "./object-store.ts";
import { loosePath } from "./objects.ts";
import { git, gitBytes } from "./run.ts";
import { GITLINK, type TreeDiff } from "./trees.ts";

/**
 * Copies into the object store what a tree has beyond its baseline. Staged files and branch tips are only borrowed, and the
 * user's `git gc` may prune them.
 */
export async function keepObjects(objectStore: ObjectStore, tree: string, diff: TreeDiff): Promise<void> {
  const entries = [...diff.files, ...diff.folders].flatMap((change) => change.new ?? []);
  const borrowed = [tree, ...entries.filter(({ mode }) => mode !== GITLINK).map(({ id }) => id)].filter(
    (id) => !existsSync(loosePath(objectStore.objectsDir, id)),
  );
  if (borrowed.length === 0) return;
  const input = `${borrowed.join("\n")}\n`;
  const pack = await gitBytes(["pack-objects", "-q", "--stdout", "--window=0"], objectStore.options({ input }));
  await git(
    ["unpack-objects", "-q"],
    objectStore.options({ input: pack, env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: "" } }),
  );
}
