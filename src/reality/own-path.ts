import { lstatSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { listFolder, remove } from "../core/files.ts";
import { isWithin } from "../core/paths.ts";
import { hasDotFolder, makePlainFolder, plainFolderOf } from "./plain-folder.ts";
import type { Slot } from "./slot.ts";

/** The folder that stands for those above the checkout. It holds the reality and the links to the siblings. */
export function surroundingsOf(slot: Slot): string {
  return join(slot.home, "files");
}

/**
 * Readies a reality for runs at its own path: it gets the checkout's name, and each sibling is where a relative path
 * expects it. With `plain`, it also leaves a cache that lies in a dot folder.
 */
export function arrangeOwnPath(slot: Slot, checkout: string, siblings: readonly string[], plain: boolean): void {
  const top = siblings.reduce(commonFolder, dirname(checkout));
  const isElsewhere = hasDotFolder(slot.dir) && (plain || plainFolderOf(slot.dir) !== undefined);
  const surroundings = join((isElsewhere && makePlainFolder(slot.dir)) || slot.dir, "files");
  const root = join(surroundings, relative(top, checkout) || "root");
  if (root !== slot.root) moveRoot(slot, root, surroundings);
  // An earlier run may have left something beside the reality.
  for (let inner = root; inner !== surroundings; inner = dirname(inner))
    for (const name of listFolder(dirname(inner))) if (name !== basename(inner)) remove(join(dirname(inner), name));
  mkdirSync(dirname(root), { recursive: true });
  for (const target of new Set(siblings.map((sibling) => branchOf(sibling, checkout))))
    symlinkSync(target, join(surroundings, relative(top, target)));
}

/** The outermost folder that holds a sibling and not the checkout. */
export function branchOf(sibling: string, checkout: string): string {
  const common = commonFolder(checkout, sibling);
  return join(common, relative(common, sibling).replace(/\/.*/s, ""));
}

function commonFolder(folder: string, path: string): string {
  return folder === "/" || isWithin(path, folder) ? folder : commonFolder(dirname(folder), path);
}

function moveRoot(slot: Slot, root: string, surroundings: string): void {
  const aside = join(dirname(surroundings), "moving");
  remove(aside);
  try {
    renameSync(slot.root, aside);
  } catch {
    // It is new, or on another disk. The files are then checked out afresh.
    remove(slot.root);
  }
  remove(surroundings);
  mkdirSync(dirname(root), { recursive: true });
  if (lstatSync(aside, { throwIfNoEntry: false })) renameSync(aside, root);
  slot.update({ root });
}
