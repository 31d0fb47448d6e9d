import type { Claim } from "../core/lesson.ts";
import type { Retirement } from "../core/records.ts";
import { commandsOf } from "../lesson/claim.ts";
import { localPathPattern } from "../lesson/privacy.ts";
import { isTombstone } from "../lesson/purge.ts";
import { statusFromRecords } from "../lesson/status.ts";
import { REDACTED, type Redact } from "../process/redact.ts";
import { parseStored } from "../store/json.ts";
import type { Store } from "../store/open.ts";
import { lessonsWithTombstones, recordsOf } from "../store/records.ts";
import { tombstonedOn, type UnsentRecord, unsentRecords } from "../store/remotes.ts";

export interface Outbox {
  records: UnsentRecord[];
  /** The records of lessons that were purged here. */
  removals: string[];
  heldBack: { lesson: string; reason: string }[];
}

export function readOutbox(
  store: Store,
  remote: number,
  purged: ReadonlySet<string>,
  root: string,
  redact: Redact,
): Outbox {
  const unsent = unsentRecords(store, remote);
  const localPath = localPathPattern(root);
  const heldBack = unsent
    .filter(({ kind, source }) => kind === "claim" && source === null)
    .flatMap(({ lesson, text }) => {
      const reason = whyPrivate(parseStored<Claim>(text), localPath, redact);
      return reason === undefined ? [] : [{ lesson, reason }];
    });
  const held = new Set(heldBack.map(({ lesson }) => lesson));
  const tombstoned = new Set(unsent.length === 0 ? [] : tombstonedOn(store, remote));
  const withheld = new Set(
    (unsent.length === 0 ? [] : lessonsWithTombstones(store)).filter(
      (lesson) => tombstoned.has(lesson) || statusFromRecords(recordsOf(store, lesson)).objections.some(isTombstone),
    ),
  );
  const tombstoneIn = ({ kind, text }: UnsentRecord): Retirement | undefined => {
    const body = kind === "retirement" ? parseStored<Retirement>(text) : undefined;
    return body?.purged ? body : undefined;
  };
  // A tombstone that was not obeyed here is not passed on, since another clone might take it for this one's word.
  const records = unsent.filter((record) =>
    tombstoneIn(record) ? purged.has(record.lesson) : !held.has(record.lesson) && !withheld.has(record.lesson),
  );
  const removals = records.flatMap((record) => (record.source === null && tombstoneIn(record)?.supersedes) || []);
  return { records, removals, heldBack };
}

export function whyPrivate(claim: Claim, localPath: RegExp, redact: Redact): string | undefined {
  // A trigger is stored masked, which is safe to share.
  const trigger = claim.fix?.trigger?.code.replaceAll(REDACTED, () => "$MASKED") ?? "";
  const text = [claim.insight, ...commandsOf(claim), ...claim.chaos, trigger].join("\n");
  const path = text.match(localPath)?.[0];
  if (path !== undefined) return `it names the absolute path ${path}`;
  return redact.quickly(text).includes(REDACTED) ? "it holds a secret" : undefined;
}
