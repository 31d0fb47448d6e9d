import { constants, lstatSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { copyFile, utimes } from "node:fs/promises";
import { join, relative } from "node:path";
import pLimit from "p-limit";
import { shortDigest } from "../core/digest.ts";
import { systemCodeOf } from "../core/errors.ts";
import { readText, remove, writeAtomically } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import type { Moves } from "../core/relocate.ts";
import type { Dependency } from "../ecosystems/packages.ts";
import { relocateInstalled, relocateLink, relocatorFor } from "./relocate.ts";
import { type Scan, scan, stampOf } from "./scan.ts";
import type { Slot } from "./slot.ts";

const COPIES_AT_ONCE = 16;

interface Placement {
  root: string;
  /** Files that are too large to copy, and become symlinks. */
  linked?: ReadonlySet<string>;
}

/**
 * Makes a slot's copy of a dependency match its source, touching only what differs on either side since last time.
 * It is a true copy by default: through a symlink or a hard link, a run could write to the user's own files.
 */
export async function mirror(
  dependency: Dependency,
  source: Scan,
  slot: Slot,
  moves: Moves,
  { root, linked }: Placement = { root: slot.root },
): Promise<void> {
  const top = join(root, dependency.path);
  const manifestPath = join(slot.dir, `copy-${shortDigest(relative(slot.root, top))}.json`);
  const manifest = (parseObject(readText(manifestPath))?.stamps ?? []) as string[];
  const known = new Set(manifest);
  const place = shortDigest(JSON.stringify(moves));
  /** A copy that may hold a path is good only for the place that it was made for. */
  const recordOf = (key: string, copyStamp: string): string =>
    `${key}\0${source.get(key)}\0${copyStamp}${copyStamp.startsWith("l") || relocatorFor(key, dependency) ? place : ""}`;

  const intact = new Map<string, string>();
  for (const [key, stamp] of scan(top)) {
    if (key !== "" && !intact.has(key.slice(0, key.lastIndexOf("/")))) continue;
    const record = recordOf(key, stamp);
    if (known.has(record)) intact.set(key, record);
    else remove(top + key);
  }
  if (intact.size === source.size) return;

  const copyOne = async (key: string): Promise<void> => {
    const [from, to] = [dependency.source + key, top + key];
    const relocator = relocatorFor(key, dependency);
    const moved = relocator && relocateInstalled(readFileSync(from), relocator, moves, slot.seenRoot);
    if (moved === undefined) await copyWithTimes(from, to);
    else writeFileSync(to, moved, { mode: lstatSync(from).mode, flag: "wx" });
  };
  const missing = [...source].filter(([key]) => !intact.has(key));
  for (const [key, stamp] of missing) if (stamp.startsWith("d")) mkdirSync(top + key);
  await pLimit(COPIES_AT_ONCE).map(missing, async ([key, stamp]) => {
    try {
      if (linked?.has(key)) symlinkSync(dependency.source + key, top + key);
      else if (stamp.startsWith("f")) await copyOne(key);
      if (stamp.startsWith("l")) {
        symlinkSync(relocateLink(readlinkSync(dependency.source + key), key, dependency, moves), top + key);
      }
      intact.set(key, recordOf(key, stampOf(lstatSync(top + key))));
    } catch (error) {
      // A socket is not copied, and the user's own tools may remove a cache file at any time.
      if (systemCodeOf(error) !== "ENOENT") throw error;
    }
  });
  writeAtomically(manifestPath, JSON.stringify({ stamps: [...intact.values()] }));
}

/** A compiler may tell by a file's time that its compiled form is still good. */
async function copyWithTimes(from: string, to: string): Promise<void> {
  const { atimeMs, mtimeMs } = lstatSync(from);
  await copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  await utimes(to, atimeMs / 1000, mtimeMs / 1000);
}
