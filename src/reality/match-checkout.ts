import { lstatSync, readFileSync, type Stats, utimesSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { ifPresent } from "../core/files.ts";
import { inFolder } from "../core/paths.ts";
import { git, joinNul } from "../git/run.ts";
import type { Change } from "../git/trees.ts";
import { withEndsLike, withSameEnds } from "./line-ends.ts";
import type { RealityOptions } from "./options.ts";
import type { Slot } from "./slot.ts";
import { slotOptions } from "./slot-tree.ts";

/** Times are set to the microsecond. */
const TOLERANCE_MS = 0.01;

export interface Matching {
  tree: string;
  /** Only the files directly in these are looked at. */
  folders: readonly string[];
  /** From the snapshot to the tree. */
  changes: readonly Change[];
  /** No build output that the reality got from the checkout is newer. Undefined where it got none. */
  builtUntilMs: number | undefined;
  /** Earlier runs have left build output, which may be of other versions of the files. */
  holdsOwnBuilds: boolean;
}

/**
 * Gives a slot's files the line ends and times that the checkout's have, and returns the paths that it changed. A file
 * that differs from the checkout's is made newer than the checkout's build output instead.
 */
export async function matchCheckout(options: RealityOptions, slot: Slot, matching: Matching): Promise<string[]> {
  const { reader, objectStore, snapshot, convertsLineEnds } = options;
  const { tree, folders, builtUntilMs, holdsOwnBuilds } = matching;
  const checkout = objectStore.repository.root;
  const differing = new Set(matching.changes.map(({ path }) => path));
  const statsInCheckout = (path: string): Stats | undefined => checkoutStatsOf(options, path);
  const paths = (await Promise.all(folders.map((folder) => filesIn(options, tree, folder)))).flat();

  const contentFor = async (path: string, written: Buffer): Promise<Buffer | undefined> => {
    if (!differing.has(path)) return withSameEnds(written, readFileSync(`${checkout}/${path}`));
    const isModel = (other: string): boolean =>
      extname(other) === extname(path) && statsInCheckout(other) !== undefined;
    const model = isModel(path) ? path : paths.find(isModel);
    if (model === undefined) return undefined;
    const [blob, modelBlob] = await Promise.all([
      reader.object(`${tree}:${path}`),
      reader.object(`${snapshot.tree}:${model}`),
    ]);
    return (
      blob && modelBlob && withEndsLike(written, blob.content, readFileSync(`${checkout}/${model}`), modelBlob.content)
    );
  };

  const changed: string[] = [];
  for (const path of paths) {
    const file = `${slot.root}/${path}`;
    const own = fileStats(file);
    if (own === undefined) continue;
    const theirs = differing.has(path) ? undefined : statsInCheckout(path);
    const mayDiffer = differing.has(path) || (theirs !== undefined && theirs.size !== own.size);
    const content = convertsLineEnds && mayDiffer ? await contentFor(path, readFileSync(file)) : undefined;
    if (content !== undefined) writeFileSync(file, content);
    const nowMs = content === undefined ? own.mtimeMs : Date.now();
    const timeMs =
      builtUntilMs === undefined
        ? nowMs
        : timeFor(nowMs, theirs && editedAtMs(options, path), builtUntilMs, holdsOwnBuilds);
    const isRetimed = Math.abs(timeMs - nowMs) > TOLERANCE_MS;
    if (isRetimed) utimesSync(file, own.atimeMs / 1000, timeMs / 1000);
    if (isRetimed || content !== undefined) changed.push(path);
  }
  // Otherwise Git would take them for edited, and write them again at each reset.
  if (changed.length > 0)
    await git(["update-index", "--info-only", "-z", "--stdin"], {
      ...slotOptions(objectStore, slot),
      input: joinNul(changed),
    });
  return changed;
}

/** `checkoutMs` is undefined for a file that differs from the checkout's. */
export function timeFor(
  ownMs: number,
  checkoutMs: number | undefined,
  builtUntilMs: number,
  holdsOwnBuilds: boolean,
): number {
  if (checkoutMs === undefined) return ownMs > builtUntilMs ? ownMs : Math.max(Date.now(), builtUntilMs) + 1;
  // Set back, the file would look older than what was built from the version that it has replaced.
  return holdsOwnBuilds ? Math.max(ownMs, checkoutMs) : checkoutMs;
}

/** By folder. A slot need not look at a folder again while its sum stays the same. */
export async function sumCheckoutTimes(
  options: RealityOptions,
  folders: readonly string[],
): Promise<Record<string, number>> {
  const sumOf = async (folder: string): Promise<[string, number]> => {
    const paths = await filesIn(options, options.snapshot.tree, folder);
    // Each time has a weight of its own, or two files that swap theirs would go unseen.
    return [`/${folder}`, paths.reduce((sum, path, at) => sum + (at + 1) * (editedAtMs(options, path) % 2 ** 32), 0)];
  };
  return Object.fromEntries(await Promise.all(folders.map(sumOf)));
}

async function filesIn({ reader }: RealityOptions, tree: string, folder: string): Promise<string[]> {
  const entries = await reader.entries(`${tree}:${folder}`);
  return [...entries].flatMap(([name, isFolder]) => (isFolder ? [] : inFolder(folder, name)));
}

/** `mv` and `cp -p` put a file in place with an old time, and a stale build must not pass for the patch's. */
function editedAtMs(options: RealityOptions, path: string): number {
  if (options.rebuildsAll) return Math.floor(options.ignored.startedAtMs) + 1;
  const { mtimeMs = 0, ctimeMs = 0 } = checkoutStatsOf(options, path) ?? {};
  return options.patched.has(path) ? Math.max(mtimeMs, ctimeMs) : mtimeMs;
}

function checkoutStatsOf({ checkoutStats, objectStore }: RealityOptions, path: string): Stats | undefined {
  if (!checkoutStats.has(path)) checkoutStats.set(path, fileStats(`${objectStore.repository.root}/${path}`));
  return checkoutStats.get(path);
}

function fileStats(path: string): Stats | undefined {
  const stats = ifPresent(() => lstatSync(path));
  return stats?.isFile() ? stats : undefined;
}
