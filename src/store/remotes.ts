import type { Store } from "./open.ts";
import { statement } from "./statement.ts";

/** What the last sync with a remote saw. */
export interface RemoteState {
  number: number;
  tip: string | null;
  /** A digest of the allowed signers by which its commits were checked. */
  signers: string | null;
}

export interface UnsentRecord {
  id: string;
  lesson: string;
  kind: string;
  source: string | null;
  text: string;
}

export function remoteState(store: Store, key: string): RemoteState {
  const find = (): RemoteState | undefined =>
    statement<RemoteState>(store, "SELECT number, tip, signers FROM remotes WHERE key = ?").get(key);
  if (find() === undefined) statement(store, "INSERT OR IGNORE INTO remotes (key) VALUES (?)").run(key);
  return find() as RemoteState;
}

export function saveRemote(store: Store, { number, tip, signers }: RemoteState): void {
  statement(store, "UPDATE remotes SET tip = ?, signers = ? WHERE number = ?").run(tip, signers, number);
}

/** A record that a remote has lost stays listed, so that it is sent there again. */
export function markShared(store: Store, remote: number, ids: readonly string[] | "all", present: boolean): void {
  if (ids === "all") {
    statement(store, "UPDATE shared SET present = ? WHERE remote = ?").run(+present, remote);
    return;
  }
  const sql =
    "INSERT OR REPLACE INTO shared SELECT ?, number, ? FROM records WHERE id IN (SELECT value FROM json_each(?))";
  statement(store, sql).run(remote, +present, JSON.stringify(ids));
}

/** Has records sent to a remote, unless it has them. */
export function markDue(store: Store, remote: number, ids: readonly string[]): void {
  const sql =
    "INSERT OR IGNORE INTO shared SELECT ?, number, 0 FROM records WHERE id IN (SELECT value FROM json_each(?))";
  if (statement(store, sql).run(remote, JSON.stringify(ids)).changes > 0) unsettle(store);
}

/** The lessons of which a remote has, once had or is due a tombstone. */
export function tombstonedOn(store: Store, remote: number): string[] {
  const sql = `SELECT DISTINCT lesson FROM records INDEXED BY retirements CROSS JOIN shared ON remote = ? AND record = number
    WHERE kind = 'retirement' AND text ->> 'purged'`;
  return statement<string>(store, sql).pluck().all(remote);
}

/** The latest commit whose history was found to hold nothing of the lessons that `purged` is a digest of. */
export function cleanTipOf(store: Store, remote: number, purged: string): string | null {
  const sql = "SELECT tip FROM clean_tips WHERE remote = ? AND purged = ?";
  return statement<string>(store, sql).pluck().get(remote, purged) ?? null;
}

export function saveCleanTip(store: Store, remote: number, purged: string, tip: string): void {
  statement(store, "INSERT OR REPLACE INTO clean_tips VALUES (?, ?, ?)").run(remote, purged, tip);
}

/** The remotes that have, or once had, any record of a lesson. */
export function remotesWith(store: Store, lesson: string): number[] {
  const sql = `SELECT DISTINCT remote FROM remotes JOIN records JOIN shared
    ON shared.remote = remotes.number AND shared.record = records.number WHERE lesson = ?`;
  return statement<number>(store, sql).pluck().all(lesson);
}

/** What a remote lacks of the lessons that were proven here or that it already knows. */
export function unsentRecords(store: Store, remote: number): UnsentRecord[] {
  const sql = `SELECT id, lesson, kind, source, text FROM records
    WHERE lesson IN (SELECT lesson FROM records WHERE number > (SELECT settled FROM remotes WHERE number = $remote))
      AND NOT EXISTS (SELECT 1 FROM shared WHERE remote = $remote AND record = records.number AND present)
      AND (EXISTS (SELECT 1 FROM lessons WHERE lessons.id = records.lesson AND was_proven)
        OR EXISTS (SELECT 1 FROM records AS other CROSS JOIN shared ON remote = $remote AND record = other.number
          WHERE other.lesson = records.lesson))`;
  return statement<UnsentRecord>(store, sql).all({ remote });
}

export function newestRecord(store: Store): number {
  return statement<number | null>(store, "SELECT max(number) FROM records").pluck().get() ?? 0;
}

/** A remote lacks nothing up to this record, so the next sync need look only at lessons with a later one. */
export function settle(store: Store, remote: number, record: number): void {
  statement(store, "UPDATE remotes SET settled = ? WHERE number = ?").run(record, remote);
}

/** What has come in may give old records a reason to travel. */
export function unsettle(store: Store): void {
  statement(store, "UPDATE remotes SET settled = 0").run();
}

export function setAsideOf(store: Store, remote: number): { path: string; blob: string }[] {
  return statement<{ path: string; blob: string }>(store, "SELECT path, blob FROM set_aside WHERE remote = ?").all(
    remote,
  );
}

export function replaceSetAside(store: Store, remote: number, files: readonly { path: string; blob: string }[]): void {
  statement(store, "DELETE FROM set_aside WHERE remote = ?").run(remote);
  for (const { path, blob } of files)
    statement(store, "INSERT OR REPLACE INTO set_aside VALUES (?, ?, ?)").run(remote, path, blob);
}

/** Returns the lessons whose trust may have changed. */
export function saveRecordSigners(
  store: Store,
  remote: number,
  signers: ReadonlyMap<string, string>,
  replace: boolean,
): string[] {
  const dropped = replace
    ? statement<string>(store, "DELETE FROM vouches WHERE remote = ? RETURNING record").pluck().all(remote)
    : [];
  for (const [record, signer] of signers)
    statement(store, "INSERT OR REPLACE INTO vouches VALUES (?, ?, ?)").run(record, remote, signer);
  const sql = "SELECT DISTINCT lesson FROM records WHERE id IN (SELECT value FROM json_each(?))";
  return statement<string>(store, sql)
    .pluck()
    .all(JSON.stringify([...dropped, ...signers.keys()]));
}
