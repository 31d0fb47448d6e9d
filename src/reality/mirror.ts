import {
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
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
  /** The keys of the parts to copy, where the copy lies among other files. */
  tops?: readonly string[];
  /** The content of a file's copy, where a plain one will not do. */
  rewrite?(key: string): Buffer | undefined;
  /** The time of a file's copy, where the source's will not do. */
  secondsOf?(key: string): number | undefined;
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
  { root, linked, tops = [""], rewrite, secondsOf }: Placement = { root: slot.root },
): Promise<void> {
  const top = join(root, dependency.path);
  const manifestPath = join(slot.dir, `copy-${shortDigest(relative(slot.root, top))}.json`);
  const manifest = (parseObject(readText(manifestPath))?.stamps ?? []) as string[];
  const known = new Set(manifest);
  const place = shortDigest(JSON.stringify(moves));
  /** A copy that may hold a path is good only for the place that it was made for. */
  const recordOf = (key: string, copyStamp: string): string =>
    `${key}\0${source.get(key)}\0${copyStamp}${rewrite || copyStamp.startsWith("l") || relocatorFor(key, dependency) ? place : ""}`;

  const intact = new Map<string, string>();
  for (const start of tops) {
    for (const [inner, stamp] of scan(top + start)) {
      const key = start + inner;
      if (inner !== "" && !intact.has(key.slice(0, key.lastIndexOf("/")))) continue;
      const record = recordOf(key, stamp);
      if (known.has(record)) intact.set(key, record);
      else remove(top + key);
    }
  }
  if (intact.size === source.size) return;

  const copyOne = async (key: string): Promise<void> => {
    const [from, to] = [dependency.source + key, top + key];
    const relocator = rewrite ? undefined : relocatorFor(key, dependency);
    const moved = relocator ? relocateInstalled(readFileSync(from), relocator, moves, slot.seenRoot) : rewrite?.(key);
    const { mode, atimeMs, mtimeMs } = lstatSync(from);
    if (moved === undefined) await copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    else writeFileSync(to, moved, { mode, flag: "wx" });
    // A compiler may tell by a file's time that its compiled form is still good.
    if (moved === undefined || rewrite) utimesSync(to, atimeMs / 1000, secondsOf?.(key) ?? mtimeMs / 1000);
  };
  const missing = [...source].filter(([key]) => !intact.has(key));
  for (const [key, stamp] of missing)
    if (stamp.startsWith("d")) {
      mkdirSync(top + key);
      const mode = rewrite && lstatSync(dependency.source + key, { throwIfNoEntry: false })?.mode;
      if (mode) chmodSync(top + key, mode | 0o700);
    }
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
      const isUnreadable = rewrite !== undefined && systemCodeOf(error) === "EACCES";
      if (systemCodeOf(error) !== "ENOENT" && !isUnreadable) throw error;
    }
  });
  writeAtomically(manifestPath, JSON.stringify({ stamps: [...intact.values()] }));
}
