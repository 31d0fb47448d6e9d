import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { readText, writeAtomically } from "../core/files.ts";
import type { ObjectStore } from "./object-store.ts";
import { listObjects } from "./objects.ts";

const pathOf = ({ home }: ObjectStore): string => join(home, "dropped-before");

export function noteDropped(objectStore: ObjectStore, before: Date): void {
  const time = before.toISOString();
  if (time > (readText(pathOf(objectStore)) ?? "")) writeAtomically(pathOf(objectStore), time);
}

/** Explains the missing objects of something, such as "trial 1a2b", if `dojo gc` has dropped snapshots of its age. */
export function droppedError(objectStore: ObjectStore, what: string, startedAt: string): DojoError | undefined {
  if (startedAt >= (readText(pathOf(objectStore)) ?? "")) return undefined;
  return new DojoError(
    "objects_missing",
    `The snapshot of ${what} was dropped by \`dojo gc --older-than\`.`,
    "Its files cannot be brought back, though any verdict stays. Start it anew on the files that you have now.",
  );
}

export async function refuseIfDropped(
  objectStore: ObjectStore,
  what: string,
  startedAt: string,
  trees: readonly string[],
): Promise<void> {
  const error = droppedError(objectStore, what, startedAt);
  if (error && (await listObjects(objectStore.options(), trees)).length < trees.length) throw error;
}
