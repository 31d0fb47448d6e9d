import { withinBudget } from "../context/entry.ts";
import type { Lesson } from "../core/lesson.ts";
import { CurrentConditions } from "../lesson/conditions.ts";
import type { IndexedLesson } from "../store/lessons.ts";
import type { Store } from "../store/open.ts";

/** The first of some lessons that fit a budget, with the stale ones marked and put last. */
export async function withinTokens(
  store: Store,
  root: string,
  lessons: Iterable<IndexedLesson>,
  tokens: number,
): Promise<Lesson[]> {
  const read = new Map<Lesson, IndexedLesson>();
  const reading = function* (): Generator<Lesson> {
    for (const indexed of lessons) {
      read.set(indexed.lesson, indexed);
      yield indexed.lesson;
    }
  };
  const today = new CurrentConditions(root, store);
  const chosen = await Promise.all(
    withinBudget(reading(), tokens).map((lesson) => today.assess(read.get(lesson) as IndexedLesson)),
  );
  // The mark of a stale lesson takes room too.
  return withinBudget(
    chosen.toSorted((a, b) => Math.sign(a.drift.length) - Math.sign(b.drift.length)),
    tokens,
  );
}
