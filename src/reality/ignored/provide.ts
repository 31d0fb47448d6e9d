import { chmodSync, lstatSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../core/files.ts";
import { folderOf, upwardFrom } from "../../core/paths.ts";
import type { Moves } from "../../core/relocate.ts";
import { mirror } from "../mirror.ts";
import { type IgnoredMounts, upperOf } from "../mounts.ts";
import type { RealityOptions } from "../options.ts";
import { LARGEST_SETTINGS_BYTES, relocateSettings } from "../relocate.ts";
import { makeFolder, type Scan, sizeIn } from "../scan.ts";
import type { Slot } from "../slot.ts";
import { overlaps, type Share } from "./ignored-files.ts";
import { isCache } from "./rules.ts";
import type { Survey } from "./survey.ts";

/** A larger file is data. */
const LARGEST_READ_BYTES = 64 * 2 ** 20;
const LONG_AGO_SECONDS = 1;

/** What one fill gives a reality. */
export interface Given extends Share {
  /** The build caches that are overlaid. What runs add to them outlasts a fill. */
  buildCaches: string[];
}

/** `taken` are the paths that the reality's tree tracks and the checkout does not, and those that are withheld. */
export function chooseIgnored(
  { ignored, overlaysBuildCaches }: RealityOptions,
  slot: Slot,
  mounted: boolean,
  taken: readonly string[],
): Given {
  const { copied, overlaid, tooLarge } = ignored.shareFor(mounted);
  const [takenPaths, aboveTaken] = [new Set(taken), new Set(taken.flatMap(upwardFrom))];
  const isTaken = (path: string): boolean => upwardFrom(path).some((at) => takenPaths.has(at));
  /** A folder that the tree has too is given file by file, so that the tree's own files stand. */
  const freeParts = (seen: Survey): Survey[] => {
    if (taken.length === 0 || !(aboveTaken.has(seen.path) || isTaken(seen.path))) return [seen];
    return [...seen.files]
      .filter(([key, stamp]) => !stamp.startsWith("d") && !isTaken(key.slice(1)) && !aboveTaken.has(key.slice(1)))
      .map((file) => ({ ...seen, path: file[0].slice(1), isFolder: false, files: new Map([file]) }));
  };
  // What Cargo has built names the path that it was built at.
  const buildCaches = slot.mountedAt && overlaysBuildCaches ? ignored.buildCaches : [];
  return {
    copied: copied.flatMap(freeParts),
    overlaid: overlaid.filter(({ path }) => !overlaps(path, taken)),
    buildCaches: buildCaches.filter((path) => !overlaps(path, taken)),
    tooLarge,
  };
}

/** Copies the small paths, with their times, and readies the mounts of the rest. `moves` rewrite the paths in copies. */
export async function provideIgnored(checkout: string, slot: Slot, given: Given, moves: Moves): Promise<IgnoredMounts> {
  const hasParent = new Map<string, boolean>();
  const hasPlace = (path: string): boolean => {
    const folder = folderOf(path);
    if (!hasParent.has(folder)) hasParent.set(folder, makeFolder(slot.root, folder, "give-up"));
    return hasParent.get(folder) === true;
  };
  const copied = given.copied.filter(({ path }) => hasPlace(path));
  if (copied.length > 0) await copyAll(checkout, slot, copied, moves);

  const overlaid = given.overlaid.filter(({ path }) => hasPlace(path));
  const files = overlaid.filter(({ isFolder }) => !isFolder).map(({ path }) => path);
  const folders = overlaid.filter(({ isFolder }) => isFolder).map(({ path }) => path);
  const buildCaches = given.buildCaches.filter(hasPlace);
  for (const path of files) writeFileSync(join(slot.root, path), "", { flag: "wx" });
  for (const path of [...folders, ...buildCaches]) makeFolder(slot.root, path, "replace");
  for (const path of folders) {
    // The top of an overlay shows the mode and time of its upper folder.
    mkdirSync(upperOf(slot, path), { recursive: true });
    copyFolderStats(join(checkout, path), upperOf(slot, path));
  }
  // The caches in a large folder are of that folder's own files, which are the same for both arms.
  return {
    folders,
    files,
    buildCaches,
    hidden: overlaid.flatMap(({ omitted }) => omitted.filter((path) => !isCache(path))),
  };
}

async function copyAll(checkout: string, slot: Slot, copied: readonly Survey[], moves: Moves): Promise<void> {
  const files: Scan = new Map(copied.flatMap((each) => [...each.files]));
  const names = moves.map(([from]) => from.replace(/.*\//s, ""));
  const tiedPrograms = new Set<string>();
  const rewrite = (key: string): Buffer | undefined => {
    if (moves.length === 0 || sizeIn(files.get(key) ?? "") > LARGEST_READ_BYTES) return undefined;
    const content = readFileSync(checkout + key);
    if (content.includes(0) && moves.some(([from]) => content.includes(from))) tiedPrograms.add(key);
    // The name alone finds a path that goes through a link or starts with `~`, but each such path must be looked up.
    const sought = content.length <= LARGEST_SETTINGS_BYTES ? names : moves.map(([from]) => from);
    return sought.some((name) => content.includes(name)) ? relocateSettings(content, moves) : undefined;
  };
  await mirror({ path: "", source: checkout, origin: checkout }, files, slot, moves, {
    root: slot.root,
    tops: copied.map(({ path }) => `/${path}`),
    rewrite,
    // A program may load the checkout's libraries by their path, which cannot be rewritten. A build will make it again.
    secondsOf: (key) => (tiedPrograms.has(key) ? LONG_AGO_SECONDS : undefined),
  });
  for (const [key, stamp] of files) if (stamp.startsWith("d")) copyFolderStats(checkout + key, slot.root + key);
}

/** A folder can be the target of a Make rule. */
function copyFolderStats(from: string, to: string): void {
  const [source, copy] = [from, to].map((path) => ifPresent(() => lstatSync(path)));
  if (!source?.isDirectory() || !copy?.isDirectory()) return;
  if (copy.mode !== (source.mode | 0o700)) chmodSync(to, source.mode | 0o700);
  if (Math.abs(copy.mtimeMs - source.mtimeMs) > 0.01) utimesSync(to, source.atimeMs / 1000, source.mtimeMs / 1000);
}
