import { type Lesson, lessonLabel } from "../core/lesson.ts";
import { shownConfidence } from "../core/words.ts";
import type { ContextFileIndex } from "./file-index.ts";
import { groundsOf, sheetOf } from "./managed-block.ts";
import { type Listed, wholeOf } from "./outline.ts";

/**
 * The lessons as the team's files should tell them, best first. A clone counts only the proofs and the readers that it
 * trusts, so an entry keeps what another clone gave it until this one has better. Otherwise two clones would rewrite
 * each other's entries for ever.
 */
export function mergeEntries(lessons: Listed[], survey: ContextFileIndex): Listed[] {
  const entries = [...survey.managed.values()].flatMap(({ page }) => sheetOf(page).entries);
  const written = new Map<string, string[]>();
  for (const { label, text } of entries) written.set(label, [...(written.get(label) ?? []), text]);
  return lessons
    .map((lesson) => written.get(lessonLabel(lesson.id))?.reduce(withGrounds, wholeOf(lesson)) ?? lesson)
    .map((lesson) => ({ lesson, rank: shownConfidence(lesson.confidence ?? 0) }))
    .sort((a, b) => b.rank - a.rank || (a.lesson.id < b.lesson.id ? -1 : 1))
    .map(({ lesson }) => lesson);
}

function withGrounds(lesson: Lesson, entry: string): Lesson {
  const { confidence, trial, reviewed } = groundsOf(entry);
  const { basis } = lesson;
  const isAsGood = basis !== null && trial !== undefined && confidence >= shownConfidence(lesson.confidence ?? 0);
  return {
    ...lesson,
    ...(isAsGood && { confidence, basis: { ...basis, trial } }),
    reviewed: lesson.reviewed || reviewed,
  };
}
