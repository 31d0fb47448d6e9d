import { lstatSync, mkdirSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { ifPresent, remove } from "../core/files.ts";

/**
 * A stamp for each entry of a tree, parents first. A key is the path from the top with its leading slash, so the top
 * itself is "". A stamp changes whenever the entry does; a folder's ignores what is in it.
 */
export type Scan = Map<string, string>;

export function scan(top: string, skip?: (key: string) => boolean): Scan {
  const stamps: Scan = new Map();
  const visit = (key: string): void => {
    const stats = lstatSync(top + key, { throwIfNoEntry: false });
    if (stats === undefined || skip?.(key)) return;
    stamps.set(key, stampOf(stats));
    // A folder that cannot be entered is known by its mode, which no sound copy has.
    if (!stats.isDirectory() || (stats.mode & 0o500) !== 0o500) return;
    for (const name of ifPresent(() => readdirSync(top + key)) ?? []) visit(`${key}/${name}`);
  };
  visit("");
  return stamps;
}

export function stampOf(stats: Stats): string {
  if (stats.isDirectory()) return `d${stats.mode} ${stats.ino}`;
  const kind = stats.isFile() ? "f" : stats.isSymbolicLink() ? "l" : "?";
  return `${kind}${stats.size} ${stats.ino} ${Math.trunc(stats.ctimeMs)}`;
}

/** In bytes, for a file's stamp. */
export function sizeIn(stamp: string): number {
  return Number.parseInt(stamp.slice(1), 10);
}

/**
 * Makes `folder` under `top`, and says whether it could. A link or a file on the way is never followed, since what a
 * run left there may point at the user's own files.
 */
export function makeFolder(top: string, folder: string, inTheWay: "replace" | "give-up"): boolean {
  let path = top;
  for (const name of folder.split("/").filter(Boolean)) {
    path = join(path, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) continue;
    if (stats !== undefined && inTheWay === "give-up") return false;
    remove(path);
    mkdirSync(path);
  }
  return true;
}
