import { DojoError } from "../core/errors.ts";
import { type Lesson, lessonLabel } from "../core/lesson.ts";
import type { EncodedRecord, HeldRecord, RecordBody } from "../core/records.ts";
import { listSome } from "../core/words.ts";
import { type IndexedLesson, lessonsStartingWith, putLesson } from "../store/lessons.ts";
import type { Store } from "../store/open.ts";
import { putRecord, recordsOf } from "../store/records.ts";
import { commandsOf } from "./claim.ts";
import { encodeRecord } from "./encode-record.ts";
import { baseOf, needleOf } from "./scope.ts";
import { showsFailure } from "./signature.ts";
import { isProof, isTrusted, lessonOf, ofKind, statusFromRecords } from "./status.ts";

/** Each machine that proves a lesson adds conditions under which it holds. */
const MOST_CONDITIONS = 8;

/** Writes records made here, all or none. */
export function record(store: Store, bodies: readonly RecordBody[]): void {
  addRecords(store, bodies.map(encodeRecord), null);
}

/** Adds those that are new, and returns the lessons that they belong to. */
export function addRecords(store: Store, records: readonly EncodedRecord[], source: string | null): string[] {
  return store
    .transaction(() => {
      const changed = [
        ...new Set(records.filter((each) => putRecord(store, each, source)).map(({ lesson }) => lesson)),
      ];
      for (const id of changed) reindex(store, id);
      return changed;
    })
    .immediate();
}

/** The index holds nothing that the records do not imply. It is there for speed. */
export function reindex(store: Store, id: string): void {
  const records = recordsOf(store, id);
  const recorded = statusFromRecords(records);
  const lesson = lessonOf(id, records, recorded);
  if (lesson === undefined) return;
  putLesson(store, {
    lesson,
    conditions: recorded.proofs.slice(-MOST_CONDITIONS).map(({ body }) => body.conditions),
    provenAt: recorded.proofs.at(-1)?.body.at,
    wasProven: records.some((each) => isProof(each) && isTrusted(each)),
    scopes:
      lesson.status === "proven"
        ? lesson.scope.map((glob) => ({ glob, base: baseOf(glob), needle: needleOf(glob) }))
        : [],
    words: { insight: lesson.insight, commands: searchable(lesson), signature: signatureTokens(records) },
  });
}

/** By any unique start of its id. */
export function findLesson(store: Store, prefix: string): IndexedLesson {
  const found = prefix === "" ? [] : lessonsStartingWith(store, prefix.toLowerCase());
  const [only] = found;
  if (only && found.length === 1) return only;
  const labels = listSome(found.slice(0, 5).map(({ lesson }) => lessonLabel(lesson.id)));
  throw only
    ? new DojoError("unknown_lesson", `"${prefix}" fits several lessons, such as ${labels}.`, "Type more of the id.")
    : new DojoError(
        "unknown_lesson",
        `No lesson has an id that starts with "${prefix}".`,
        "`dojo lesson list` lists the ids.",
      );
}

function searchable(lesson: Lesson): string {
  const { skill, fix } = lesson;
  return [
    ...commandsOf(lesson),
    ...lesson.chaos,
    skill?.name,
    fix?.trigger?.code,
    ...(fix?.tests ?? []),
    ...(fix?.files ?? []),
  ].join("\n");
}

function signatureTokens(records: readonly HeldRecord[]): string {
  const tokens = ofKind(records, "evidence")
    .filter(({ body }) => showsFailure(body))
    .flatMap(({ body }) => [...body.signature.lines, ...body.signature.words]);
  return [...new Set(tokens)].map(digestToken).join(" ");
}

/** It ends in a digit, so that the stemmer leaves it alone. */
export function digestToken(digest: string): string {
  return `${digest}0`;
}
