import { DojoError } from "../core/errors.ts";
import type { LessonBrief, Synced } from "../core/lesson.ts";
import { readConfig } from "../git/config.ts";
import { refreshReflexes } from "../reflex/compile.ts";
import { briefsOf } from "../store/lessons.ts";
import { copyInMemory } from "../store/open.ts";
import { canSign } from "../sync/commit.ts";
import { exchange } from "../sync/exchange.ts";
import { withSyncLock } from "../sync/lock.ts";
import { chooseRemote, LESSONS_REF } from "../sync/remote.ts";
import type { SyncContext } from "../sync/sync-context.ts";
import { allowedSigners } from "../sync/trust.ts";
import { redactorFor } from "../workspace/secrets.ts";
import { withWritableStore } from "../workspace/workspace.ts";
import { proveAppliedLessons } from "./manage-lessons/applied.ts";
import { removeTraces } from "./manage-lessons/purged.ts";

export interface SyncRequest {
  cwd: string;
  remote?: string;
  /** Unless it is given, only the repository's own remote is pushed to. */
  push?: boolean;
  sign?: boolean;
  dryRun: boolean;
}

export interface SyncResult extends Synced {
  /** The purged lessons that this sync took out of the remote's history, and those that are still there. */
  purges: { removed: string[]; remaining: string[]; refusal: string | null };
  /** The context files that were written, since one held a purged lesson. */
  contextFiles: string[];
}

export const ALLOW_REWRITE = `Have the remote allow a forced push to ${LESSONS_REF}, then sync again. Change any secret that the lesson held.`;

export function syncLessons({ cwd, dryRun, ...request }: SyncRequest): Promise<SyncResult> {
  const settings = readConfig(cwd).catch(() => []);
  return withWritableStore(cwd, async ({ repository, objectStore, store: real }) => {
    await proveAppliedLessons(real, repository.root);
    const config = new Map(await settings);
    const remote = chooseRemote(config, cwd, repository.root, request.remote);
    const signers = allowedSigners(repository, config);
    const store = dryRun ? copyInMemory(real.serialize()) : real;
    const [pushes, sign] = [request.push ?? remote.isOwn, request.sign ?? canSign(config)];
    const redact = redactorFor(repository.root);
    let contextFiles: string[] = [];
    const context: SyncContext = {
      store,
      objectStore,
      remote,
      config,
      signers,
      redact,
      sign,
      isShared: pushes,
      push: pushes && !dryRun,
      async removeTraces(purged) {
        if (!dryRun) contextFiles = await removeTraces({ store, objectStore }, config, purged);
      },
    };
    const exchanged = await withSyncLock(objectStore.home, () => exchange(context));
    const { received, setAside, outbox, purges, rewritten, refusal } = exchanged;
    refreshReflexes(store, repository.root);
    // Only the sync that sends the purge fails, or a remote that never allows it would fail everyone's for good.
    if (refusal && outbox.records.some(({ lesson, source }) => source === null && purges.has(lesson)))
      throw new DojoError(
        "sync_failed",
        `The purged text is still in the history on ${remote.name}, which refused the rewrite. ${refusal} All else was synced.`,
        ALLOW_REWRITE,
      );
    const briefs = (ids: Iterable<string>): LessonBrief[] => briefsOf(store, [...new Set(ids)]);
    const leaving = briefs(outbox.records.map(({ lesson }) => lesson));
    const reasons = new Map(outbox.heldBack.map(({ lesson, reason }) => [lesson, reason]));
    return {
      remote: remote.name,
      dryRun,
      signed: sign,
      received: briefs(received),
      sent: pushes ? leaving : [],
      unsent: pushes ? [] : leaving,
      records: dryRun && pushes ? outbox.records.map(({ text }) => JSON.parse(text) as unknown) : undefined,
      heldBack: briefs(reasons.keys()).map((brief) => ({ ...brief, reason: reasons.get(brief.id) ?? "" })),
      setAside: setAside.map(({ path, reason }) => ({ name: path, reason })),
      refusedSigners: signers.refused ?? null,
      purges: {
        removed: rewritten ? [...purges] : [],
        remaining: rewritten ? [] : [...purges],
        refusal: refusal ?? null,
      },
      contextFiles,
    };
  });
}
