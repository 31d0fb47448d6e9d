import type { LessonBrief, Synced } from "../core/lesson.ts";
import { readConfig } from "../git/config.ts";
import { refreshReflexes } from "../reflex/arm.ts";
import { briefsOf } from "../store/lessons.ts";
import { copyInMemory } from "../store/open.ts";
import { canSign } from "../sync/commit.ts";
import { exchange } from "../sync/exchange.ts";
import { chooseRemote } from "../sync/remote.ts";
import { allowedSigners } from "../sync/trust.ts";
import { redactorFor } from "./secrets.ts";
import { withLedger } from "./workspace.ts";

export interface SyncRequest {
  cwd: string;
  remote?: string;
  /** Unless it is given, only the repository's own remote is pushed to. */
  push?: boolean;
  sign?: boolean;
  dryRun: boolean;
}

export function syncLessons({ cwd, dryRun, ...request }: SyncRequest): Promise<Synced> {
  const settings = readConfig(cwd).catch(() => []);
  return withLedger(cwd, async ({ repository, vault, store: real }) => {
    const config = new Map(await settings);
    const remote = chooseRemote(config, cwd, repository.root, request.remote);
    const signers = allowedSigners(repository, config);
    const store = dryRun ? copyInMemory(real.serialize()) : real;
    const [pushes, sign] = [request.push ?? remote.isOwn, request.sign ?? canSign(config)];
    const redact = redactorFor(repository.root);
    const { received, setAside, outbox } = await exchange({
      store,
      vault,
      remote,
      config,
      signers,
      redact,
      sign,
      push: pushes && !dryRun,
    });
    refreshReflexes(store, repository.root);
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
    };
  });
}
