import { normalize } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DojoError, messageOf } from "../core/errors.ts";
import { addRecords, reindex } from "../lesson/record-index.ts";
import { briefsOf } from "../store/lessons.ts";
import {
  markShared,
  newestRecord,
  remoteState,
  replaceSetAside,
  saveRecordSigners,
  saveRemote,
  setAsideOf,
  settle,
  unsettle,
} from "../store/remotes.ts";
import { commitOutbox } from "./commit.ts";
import { readInbox, type SetAside } from "./inbox.ts";
import { idOfPath } from "./layout.ts";
import { type Outbox, readOutbox } from "./outbox.ts";
import { type PurgeOutcome, Purger } from "./purger.ts";
import type { Remote } from "./remote.ts";
import type { SyncContext } from "./sync-context.ts";
import { Race, Transport } from "./transport.ts";
import { readRecordSigners } from "./trust.ts";

const MOST_ATTEMPTS = 12;
const BACK_OFF_MS = 60;
const HELD_LOCK = /Unable to create '(.*\.lock)': File exists/;

export interface Exchanged extends PurgeOutcome {
  /** The lessons that gained a record, or gained or lost trust. */
  received: Set<string>;
  setAside: SetAside[];
  outbox: Outbox;
}

/** Fetch, union, push, purge. Each step is whole or not done, so a sync that is cut short loses nothing. */
export async function exchange(context: SyncContext): Promise<Exchanged> {
  const transport = new Transport(context.objectStore.repository.root, context.remote);
  const purger = new Purger(context, transport);
  const received = new Set<string>();
  let sent: Outbox | undefined;
  try {
    return await retrying(context.remote, async () => {
      const fetched = await transport.fetch();
      const setAside = await receive(context, fetched, received, purger);
      await purger.inspect(fetched);
      const { outbox, tip } = await send(context, transport, fetched, purger.purged);
      // A try that loses the race to rewrite has already sent its records.
      sent = {
        heldBack: outbox.heldBack,
        records: [...(sent?.records ?? []), ...outbox.records],
        removals: [...(sent?.removals ?? []), ...outbox.removals],
      };
      return { received, setAside, outbox: sent, ...(await purger.rewrite(tip)) };
    });
  } finally {
    await purger.finish();
  }
}

async function retrying<T>(remote: Remote, work: () => Promise<T>): Promise<T> {
  let lastSaid = "";
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Race || HELD_LOCK.test(messageOf(error)))) throw error;
      lastSaid = messageOf(error);
      await sleep(Math.random() * attempt * BACK_OFF_MS);
    }
  }
  const message = `${remote.name} changed or stayed locked through ${MOST_ATTEMPTS} tries to sync.`;
  const lock = HELD_LOCK.exec(lastSaid)?.[1];
  if (lock === undefined) throw new DojoError("sync_failed", message, "Nothing is lost. Sync again.");
  const place = /^remote: .*Unable to create/m.test(lastSaid) ? `on ${remote.name}` : "here";
  throw new DojoError(
    "sync_failed",
    `The lessons' ref is locked ${place}, as it stays when Git is killed.`,
    `Nothing is lost. If no Git command is running there, remove ${normalize(lock)} and sync again.`,
  );
}

async function receive(
  { store, objectStore, remote, signers }: SyncContext,
  tip: string | null,
  received: Set<string>,
  purger: Purger,
): Promise<SetAside[]> {
  const state = remoteState(store, remote.key);
  const keysChanged = state.signers !== signers.digest;
  const [{ records, setAside, lost }, recordSigners] = await Promise.all([
    readInbox(objectStore, state.tip, tip, setAsideOf(store, state.number)),
    tip === null ? new Map() : readRecordSigners(objectStore, signers, keysChanged ? null : state.tip, tip),
  ]);
  store
    .transaction(() => {
      const retrusted = saveRecordSigners(store, state.number, recordSigners, keysChanged);
      for (const lesson of addRecords(store, records, remote.name)) received.add(lesson);
      for (const lesson of retrusted) {
        const statusOf = (): unknown => briefsOf(store, [lesson])[0]?.status;
        const before = statusOf();
        reindex(store, lesson);
        if (statusOf() !== before) received.add(lesson);
      }
      markShared(store, state.number, lost, false);
      markShared(
        store,
        state.number,
        records.map(({ id }) => id),
        true,
      );
      purger.obey();
      replaceSetAside(store, state.number, setAside);
      if (lost === "all" || lost.length + records.length + retrusted.length > 0) unsettle(store);
      saveRemote(store, { ...state, tip, signers: signers.digest });
    })
    .immediate();
  return setAside;
}

async function send(
  { store, objectStore, remote, config, redact, push, sign }: SyncContext,
  transport: Transport,
  tip: string | null,
  purged: ReadonlySet<string>,
): Promise<{ outbox: Outbox; tip: string | null }> {
  const { root } = objectStore.repository;
  const state = remoteState(store, remote.key);
  const newest = newestRecord(store);
  const outbox = readOutbox(store, state.number, purged, root, redact);
  if (!push) return { outbox, tip };
  const sent = new Set(outbox.records.map(({ id }) => id));
  const commit = sent.size === 0 ? undefined : await commitOutbox({ root, ref: remote.ref, config, sign }, tip, outbox);
  if (commit !== undefined) await transport.push(commit);
  store
    .transaction(() => {
      if (outbox.heldBack.length === 0) settle(store, state.number, newest);
      if (commit === undefined) return;
      markShared(store, state.number, [...sent], true);
      const stillAside = setAsideOf(store, state.number).filter(({ path }) => !sent.has(idOfPath(path) ?? ""));
      replaceSetAside(store, state.number, stillAside);
      saveRemote(store, { ...state, tip: commit });
    })
    .immediate();
  return { outbox, tip: commit ?? tip };
}
