import type { Lesson } from "../core/lesson.ts";

/** Enough of a lesson to choose its file. Of many thousands, only those that may fit a budget are read. */
export interface LessonOutline {
  id: string;
  scope: string[];
  confidence: number | null;
  skill: null;
  read(): Lesson;
}

export type ListedLesson = Lesson | LessonOutline;

export function* inFull(lessons: Iterable<ListedLesson>): Generator<Lesson> {
  for (const lesson of lessons) yield wholeOf(lesson);
}

export function wholeOf(lesson: ListedLesson): Lesson {
  return "read" in lesson ? lesson.read() : lesson;
}
