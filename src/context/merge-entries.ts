import { type Lesson, lessonLabel } from "../core/lesson.ts";
import { shownConfidence } from "../core/words.ts";
import type { ContextFileIndex } from "./file-index.ts";
import { blockOf, provenanceIn } from "./managed-block.ts";
import { type ListedLesson, wholeOf } from "./outline.ts";

/**
 * The lessons as the team's files should tell them, best first. A clone counts only the proofs and the readers that it
 * trusts, so an entry keeps what another clone gave it until this one has better. Otherwise two clones would rewrite
 * each other's entries for ever.
 */
export function mergeEntries(lessons: ListedLesson[], fileIndex: ContextFileIndex): ListedLesson[] {
  const entries = [...fileIndex.managed.values()].flatMap(({ file }) => blockOf(file).entries);
  const written = new Map<string, string[]>();
  for (const { label, text } of entries) written.set(label, [...(written.get(label) ?? []), text]);
  return lessons
    .map((lesson) => written.get(lessonLabel(lesson.id))?.reduce(withProvenance, wholeOf(lesson)) ?? lesson)
    .map((lesson) => ({ lesson, rank: shownConfidence(lesson.confidence ?? 0) }))
    .sort((a, b) => b.rank - a.rank || (a.lesson.id < b.lesson.id ? -1 : 1))
    .map(({ lesson }) => lesson);
}

function withProvenance(lesson: Lesson, entry: string): Lesson {
  const { confidence, trial, reviewed } = provenanceIn(entry);
  const { basis } = lesson;
  const isAsGood = basis !== null && trial !== undefined && confidence >= shownConfidence(lesson.confidence ?? 0);
  return {
    ...lesson,
    ...(isAsGood && { confidence, basis: { ...basis, trial } }),
    reviewed: lesson.reviewed || reviewed,
  };
}
