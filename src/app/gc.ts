import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, listFolder, remove } from "../core/files.ts";
import { homeOf } from "../git/locate.ts";
import { cacheFolder } from "../reality/cache.ts";
import { poolOf } from "../reality/pool.ts";
import { type Swept, sweep } from "../reality/sweep.ts";
import { dropLogs } from "../store/runs.ts";
import { withRecord } from "./workspace.ts";

const DAY_MS = 86_400_000;

export interface GcRequest {
  cwd: string;
  /** Empty the pools of every repository. This needs no repository of its own. */
  all: boolean;
  logsOlderThanMs: number | undefined;
  dryRun: boolean;
}

export interface Collected extends Swept {
  logs: number;
  dryRun: boolean;
}

/** Frees what can be made again. Verdicts, evidence and snapshots always stay. */
export async function collectGarbage({ cwd, all, logsOlderThanMs, dryRun }: GcRequest): Promise<Collected> {
  const cache = cacheFolder();
  if (all && logsOlderThanMs === undefined)
    return { ...(await sweep(cache, { empty: () => true, dryRun })), logs: 0, dryRun };
  return withRecord(cwd, async (store, repository) => {
    const swept = await sweep(cache, { empty: (pool) => all || pool === poolOf(cache, repository), dryRun });
    const dropped = dropLogs(store, new Date(logsOlderThanMs === undefined ? 0 : Date.now() - logsOlderThanMs), dryRun);
    if (!dryRun) removeAbandonedScratch(join(homeOf(repository), "tmp"));
    return { ...swept, bytes: swept.bytes + dropped.bytes, logs: dropped.logs, dryRun };
  });
}

/** A killed trial leaves its scratch files. A younger one may belong to a trial that is still running. */
function removeAbandonedScratch(folder: string): void {
  for (const path of listFolder(folder).map((name) => join(folder, name))) {
    if (Date.now() - (ifPresent(() => statSync(path))?.ctimeMs ?? 0) > DAY_MS) remove(path);
  }
}
