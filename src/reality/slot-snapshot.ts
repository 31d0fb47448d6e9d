import { upwardFrom } from "../core/paths.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { addFiles, copyIndex } from "../git/snapshot.ts";
import { readStatus } from "../git/status.ts";
import { editIndex, writeTree } from "../git/trees.ts";
import { localPaths } from "./local-paths.ts";
import type { Slot } from "./slot.ts";
import { slotIndex, slotOptions } from "./slot-tree.ts";

/** The files of a reality as a tree. No Git folder inside it is consulted, since its settings could name programs to run. */
export function snapshotOfSlot(objectStore: ObjectStore, slot: Slot, leftOut: readonly string[]): Promise<string> {
  return objectStore.withScratch(async (index) => {
    copyIndex(slotIndex(slot), index);
    const usual = slotOptions(objectStore, slot);
    const options = { ...usual, env: { ...usual.env, GIT_INDEX_FILE: index } };
    const { modified, deleted, untracked } = await readStatus(options);
    const isLocal = localPaths(untracked);
    const unwanted = new Set(leftOut);
    const added = untracked.filter(
      (path) => !path.endsWith("/") && !isLocal(path) && !upwardFrom(path).some((at) => unwanted.has(at)),
    );
    await editIndex(
      objectStore,
      deleted.map((path) => ({ path, entry: undefined })),
      options,
    );
    await addFiles([...modified, ...added], options);
    return writeTree(options);
  });
}
