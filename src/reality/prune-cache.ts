import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPresent, listFolder, remove } from "../core/files.ts";
import { runTool } from "../process/tool.ts";
import { plainFolderOf, removeOrphanedPlainFolders } from "./plain-folder.ts";
import { INSTALLS, slotsIn } from "./pool.ts";
import { readSlotState, Slot } from "./slot.ts";

const HOUR_MS = 3_600_000;
const UNUSED_MS = 14 * 24 * HOUR_MS;
const DEFAULT_CAP_GB = 10;
const SWEPT = "swept";

export interface Pruned {
  realities: number;
  installs: number;
  bytes: number;
}

export interface PruneOptions {
  /** Pools to empty of all that is not in use, kept realities included. */
  empty?: (pool: string) => boolean;
  dryRun?: boolean;
}

interface Item {
  path: string;
  pool: string;
  kind: "realities" | "installs";
  usedAt: number;
  kept: boolean;
}

/** Measuring the cache costs a walk over it, so that happens only when it has grown, or once an hour. */
export async function pruneCacheIfDue(cache: string, grown: boolean): Promise<void> {
  if (grown || Date.now() - modifiedAt(join(cache, SWEPT)) > HOUR_MS) await pruneCache(cache);
}

/** Removes what has lain unused for two weeks, then the least recently used until the cache fits its cap. */
export async function pruneCache(cache: string, { empty, dryRun }: PruneOptions = {}): Promise<Pruned> {
  const pools = listFolder(cache).filter((name) => name !== SWEPT);
  const items = pools.flatMap((name) => itemsOf(join(cache, name))).sort((a, b) => a.usedAt - b.usedAt);
  const sizes = await sizesOf(items.map(({ path }) => path));
  let excess = [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0) - capBytes();
  const swept: Pruned = { realities: 0, installs: 0, bytes: 0 };
  for (const item of items) {
    const unwanted = empty?.(item.pool) || Date.now() - item.usedAt > UNUSED_MS || (excess > 0 && !item.kept);
    if (!unwanted || !evict(item, dryRun ?? false)) continue;
    const bytes = sizes.get(item.path) ?? 0;
    excess -= bytes;
    swept.bytes += bytes;
    swept[item.kind]++;
  }
  if (!dryRun) removeOrphanedPlainFolders();
  if (!dryRun && pools.length > 0) writeFileSync(join(cache, SWEPT), "");
  return swept;
}

function itemsOf(pool: string): Item[] {
  const slots = slotsIn(pool).flatMap((path): Item[] => {
    const state = readSlotState(path);
    // One without a state is being made just now, or was left half removed.
    if (state === undefined && Date.now() - modifiedAt(path) < HOUR_MS) return [];
    const usedAt = state === undefined || state.busy ? 0 : state.usedAt;
    return [{ path, pool, kind: "realities", usedAt, kept: state?.kept ?? false }];
  });
  const installs = listFolder(join(pool, INSTALLS)).map((name): Item => {
    const path = join(pool, INSTALLS, name);
    return { path, pool, kind: "installs", usedAt: modifiedAt(path), kept: false };
  });
  return [...slots, ...installs];
}

function evict({ path, pool, kind }: Item, dryRun: boolean): boolean {
  if (kind === "installs" && slotsIn(pool).some(isInUse)) return false;
  if (kind === "installs" || readSlotState(path) === undefined) {
    // An install counts as whole only while its record is there, so the record goes first.
    if (!dryRun) for (const part of [join(path, "install.json"), path]) remove(part);
    return true;
  }
  const slot = Slot.tryLock(path);
  if (dryRun) slot?.unlock();
  else slot?.discard();
  return slot !== undefined;
}

function isInUse(dir: string): boolean {
  const slot = Slot.tryLock(dir);
  slot?.unlock();
  return slot === undefined && readSlotState(dir) !== undefined;
}

async function sizesOf(paths: string[]): Promise<Map<string, number>> {
  if (paths[0] === undefined) return new Map();
  const partsOf = new Map(paths.map((path) => [path, [path, plainFolderOf(path) ?? []].flat()]));
  const { stdout } = await runTool("du", ["-sk", ...[...partsOf.values()].flat()], { cwd: dirname(paths[0]) });
  const lines = [...stdout.toString().matchAll(/^(\d+)\t(.+)$/gm)];
  const sizes = new Map(lines.map(([, kilobytes, path = ""]) => [path, Number(kilobytes) * 1024]));
  return new Map(
    [...partsOf].map(([path, parts]) => [path, parts.reduce((sum, part) => sum + (sizes.get(part) ?? 0), 0)]),
  );
}

function capBytes(): number {
  const gigabytes = Number.parseFloat(process.env.DOJO_CACHE_GB ?? "");
  return (gigabytes >= 0 ? gigabytes : DEFAULT_CAP_GB) * 2 ** 30;
}

function modifiedAt(path: string): number {
  return ifPresent(() => statSync(path))?.mtimeMs ?? 0;
}
