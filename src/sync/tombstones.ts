import type { HeldRecord } from "../core/records.ts";
import { eraseLesson, isTombstone } from "../lesson/purge.ts";
import { reindex } from "../lesson/record-index.ts";
import { isTrusted, ofKind } from "../lesson/status.ts";
import type { Store } from "../store/open.ts";
import { isPurged, purgedLessons, recordsOf, unmarkPurged } from "../store/records.ts";
import { markDue, remotesWith, tombstonedOn } from "../store/remotes.ts";

export interface Sender {
  number: number;
  isOwn: boolean;
  /** The user sends lessons there too. */
  isShared: boolean;
}

/**
 * Erases the lessons that a remote has the right to purge, and returns all that must not be on that remote.
 * Any other tombstone only retires its lesson.
 */
export function obeyTombstones(store: Store, sender: Sender, onErased: (lesson: string) => void): Set<string> {
  const purged = new Set(purgedLessons(store));
  for (const lesson of tombstonedOn(store, sender.number).filter((id) => !isPurged(store, id))) {
    const records = recordsOf(store, lesson);
    const tombstones = records.filter(isTombstone);
    if (tombstones.every((tombstone) => isOverruledHere(tombstone, records))) continue;
    const others = remotesWith(store, lesson).filter((remote) => remote !== sender.number);
    const isFinal = sender.isOwn || tombstones.some(isTrusted);
    const isOnlyTheirs = others.length === 0 && (sender.isShared || records.every(({ source }) => source !== null));
    if (!isFinal && !isOnlyTheirs) continue;
    purged.add(lesson);
    const hasContent = tombstones.length < records.length;
    if (!isFinal && !hasContent) continue;
    eraseLesson(store, lesson);
    reindex(store, lesson);
    if (hasContent) onErased(lesson);
    // Else a stranger could name any lesson, and have it erased from the repository's own remote.
    if (!isFinal) unmarkPurged(store, lesson);
    for (const remote of others) sendTombstones(store, remote, lesson);
  }
  return purged;
}

export function sendTombstones(store: Store, remote: number, lesson: string): void {
  const ids = recordsOf(store, lesson).flatMap((record) => (isTombstone(record) ? record.id : []));
  markDue(store, remote, ids);
}

function isOverruledHere({ id }: HeldRecord, records: readonly HeldRecord[]): boolean {
  return ofKind(records, "promotion").some(({ source, body }) => source === null && body.supersedes.includes(id));
}
