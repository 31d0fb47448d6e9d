import { constants, lstatSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { copyFile, utimes } from "node:fs/promises";
import { join, relative } from "node:path";
import pLimit from "p-limit";
import { shortDigest } from "../core/digest.ts";
import { systemCodeOf } from "../core/errors.ts";
import { readText, remove, writeAtomically } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { isPackageMap, movePackageMap } from "../ecosystems/node/plug-and-play.ts";
import { type Moves, mayNamePaths, relocateFile, relocateLink } from "./relocate.ts";
import { type Scan, scan, stampOf } from "./scan.ts";
import type { Slot } from "./slot.ts";
import type { Dependency } from "./untracked-files.ts";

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
  const recordOf = (key: string, copyStamp: string): string => `${key}\0${source.get(key)}\0${copyStamp}`;

  const sound = new Map<string, string>();
  for (const [key, stamp] of scan(top)) {
    if (key !== "" && !sound.has(key.slice(0, key.lastIndexOf("/")))) continue;
    const record = recordOf(key, stamp);
    if (known.has(record)) sound.set(key, record);
    else remove(top + key);
  }
  if (sound.size === source.size) return;

  const missing = [...source].filter(([key]) => !sound.has(key));
  for (const [key, stamp] of missing) if (stamp.startsWith("d")) mkdirSync(top + key);
  await pLimit(COPIES_AT_ONCE).map(missing, async ([key, stamp]) => {
    try {
      if (linked?.has(key)) symlinkSync(dependency.source + key, top + key);
      else if (stamp.startsWith("f")) await copyOne(dependency.source + key, top + key, mayNamePaths(key) ? moves : []);
      if (isPackageMap(dependency))
        writeFileSync(top, movePackageMap(readFileSync(top, "utf8"), dependency, slot.root));
      if (stamp.startsWith("l")) {
        symlinkSync(relocateLink(readlinkSync(dependency.source + key), key, dependency, moves), top + key);
      }
      sound.set(key, recordOf(key, stampOf(lstatSync(top + key))));
    } catch (error) {
      // A socket is not copied, and the user's own tools may remove a cache file at any time.
      if (systemCodeOf(error) !== "ENOENT") throw error;
    }
  });
  writeAtomically(manifestPath, JSON.stringify({ stamps: [...sound.values()] }));
}

/** Keeps the file's time, by which Python tells that its compiled form is still good. */
async function copyOne(from: string, to: string, moves: Moves): Promise<void> {
  const { mode, atimeMs, mtimeMs } = lstatSync(from);
  const moved = moves.length === 0 ? undefined : relocateFile(readFileSync(from), moves);
  if (moved !== undefined) return writeFileSync(to, moved, { mode, flag: "wx" });
  await copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  await utimes(to, atimeMs / 1000, mtimeMs / 1000);
}
