import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, listFolder, remove } from "../core/files.ts";
import { homeOf } from "../git/locate.ts";
import { ObjectStore } from "../git/object-store.ts";
import { lockObjectStore } from "../git/object-store-lock.ts";
import { pruneObjectStore } from "../git/prune.ts";
import type { Repository } from "../git/repository.ts";
import { cacheFolder } from "../reality/cache.ts";
import { poolOf } from "../reality/pool.ts";
import { type Pruned, pruneCache } from "../reality/prune-cache.ts";
import { type Store, storePath } from "../store/open.ts";
import { countTrialsNaming, forgetNotesOf, objectsToKeep, trialsSince, trialsToKeep } from "../store/retention.ts";
import { dropLogs } from "../store/runs.ts";
import { withExistingStore } from "../workspace/workspace.ts";

const DAY_MS = 86_400_000;
/** Long enough for a hook to take its snapshot. */
const LOCK_PATIENCE_MS = 2000;

export interface GcRequest {
  cwd: string;
  /** Empty the pools of every repository. This needs no repository of its own. */
  all: boolean;
  /** Drop the snapshots and logs of this age that no lesson rests on. */
  olderThanMs: number | undefined;
  /** Drop every log of this age. */
  logsOlderThanMs: number | undefined;
  dryRun: boolean;
}

export interface Collected extends Pruned {
  logs: number;
  /** How many trials lost their snapshot. */
  snapshots: number;
  /** Snapshots were left alone, since a trial or a solve was using them. */
  inUse: boolean;
  dryRun: boolean;
}

const NO_SNAPSHOTS = { snapshots: 0, bytes: 0, inUse: false };

/** Frees what can be made again, and what is older than the request allows. Verdicts and evidence always stay. */
export async function collectGarbage(request: GcRequest): Promise<Collected> {
  const { cwd, all, dryRun } = request;
  const [cutoff, logCutoff] = [request.olderThanMs, request.logsOlderThanMs].map((ms) =>
    ms === undefined ? undefined : new Date(Math.max(0, Date.now() - ms)),
  );
  const cache = cacheFolder();
  if (all && !cutoff && !logCutoff)
    return { ...NO_SNAPSHOTS, ...(await pruneCache(cache, { empty: () => true, dryRun })), logs: 0, dryRun };
  return withExistingStore(cwd, async (store, repository) => {
    const swept = await pruneCache(cache, { empty: (pool) => all || pool === poolOf(cache, repository), dryRun });
    const pruned = cutoff ? await dropSnapshots(store, repository, cutoff, dryRun) : NO_SNAPSHOTS;
    const keep = (): string[] => {
      const recent = trialsSince(store, logCutoff ?? new Date(0));
      const needed = cutoff && new Set(trialsToKeep(store, cutoff));
      return recent.filter((id) => needed?.has(id) ?? true);
    };
    const { logs, bytes } = dropLogs(store, keep, dryRun);
    if (!dryRun) removeAbandonedScratch(join(homeOf(repository), "tmp"));
    return { ...swept, ...pruned, bytes: swept.bytes + pruned.bytes + bytes, logs, dryRun };
  });
}

async function dropSnapshots(
  store: Store,
  repository: Repository,
  cutoff: Date,
  dryRun: boolean,
): Promise<typeof NO_SNAPSHOTS> {
  const home = homeOf(repository);
  if (!existsSync(storePath(home))) return NO_SNAPSHOTS;
  const objectStore = new ObjectStore(repository, home);
  const lock = await lockObjectStore(home, LOCK_PATIENCE_MS);
  if (lock === undefined) return { ...NO_SNAPSHOTS, inUse: true };
  try {
    const roots = objectsToKeep(store, trialsToKeep(store, cutoff), cutoff);
    const { ids, bytes } = await pruneObjectStore(objectStore, roots, cutoff, dryRun);
    if (!dryRun) forgetNotesOf(store, ids);
    return { snapshots: countTrialsNaming(store, ids), bytes, inUse: false };
  } finally {
    lock.close();
  }
}

/** A killed trial leaves its scratch files. A younger one may belong to a trial that is still running. */
function removeAbandonedScratch(folder: string): void {
  for (const path of listFolder(folder).map((name) => join(folder, name))) {
    if (Date.now() - (ifPresent(() => statSync(path))?.ctimeMs ?? 0) > DAY_MS) remove(path);
  }
}
