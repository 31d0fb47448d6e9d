import { join } from "node:path";
import { DojoError } from "../core/errors.ts";
import { readText, writeAtomically } from "../core/files.ts";
import type { Vault } from "./object-store.ts";
import { listObjects } from "./objects.ts";

const pathOf = ({ home }: Vault): string => join(home, "dropped-before");

export function noteDropped(vault: Vault, before: Date): void {
  const time = before.toISOString();
  if (time > (readText(pathOf(vault)) ?? "")) writeAtomically(pathOf(vault), time);
}

/** Explains the missing objects of something, such as "trial 1a2b", if `dojo gc` has dropped snapshots of its age. */
export function droppedError(vault: Vault, what: string, startedAt: string): DojoError | undefined {
  if (startedAt >= (readText(pathOf(vault)) ?? "")) return undefined;
  return new DojoError(
    "objects_missing",
    `The snapshot of ${what} was dropped by \`dojo gc --older-than\`.`,
    "Its files cannot be brought back, though any verdict stays. Start it anew on the files that you have now.",
  );
}

export async function refuseIfDropped(
  vault: Vault,
  what: string,
  startedAt: string,
  trees: readonly string[],
): Promise<void> {
  const error = droppedError(vault, what, startedAt);
  if (error && (await listObjects(vault.options(), trees)).length < trees.length) throw error;
}
