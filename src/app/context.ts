import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { withinBudget } from "../context/entry.ts";
import { DojoError } from "../core/errors.ts";
import { ifPresent, realPathOf } from "../core/files.ts";
import type { Lesson } from "../core/lesson.ts";
import type { Repository } from "../git/repository.ts";
import { Today } from "../lesson/conditions.ts";
import { lessonsInScope, type Target } from "../lesson/retrieval.ts";
import type { IndexedLesson } from "../store/lessons.ts";
import type { Store } from "../store/open.ts";
import { contextSettings } from "./context-settings.ts";
import { withRecord } from "./workspace.ts";

/** The lessons that an agent at work on these paths should know. With no path, those for the user's folder. */
export function contextFor(cwd: string, paths: readonly string[], tokens: number | undefined): Promise<Lesson[]> {
  return withRecord(cwd, async (store, repository) => {
    const targets = (paths.length > 0 ? paths : ["."]).map((path) => targetOf(repository, resolve(cwd, path)));
    return bestInScope(store, repository.root, targets, tokens ?? (await contextSettings(repository.root)).tokens);
  });
}

export async function bestInScope(
  store: Store,
  root: string,
  targets: readonly Target[],
  tokens: number,
): Promise<Lesson[]> {
  const read = new Map<Lesson, IndexedLesson>();
  const reading = function* (): Generator<Lesson> {
    for (const indexed of lessonsInScope(store, targets)) {
      read.set(indexed.lesson, indexed);
      yield indexed.lesson;
    }
  };
  const today = new Today(root, store);
  const chosen = await Promise.all(
    withinBudget(reading(), tokens).map((lesson) => today.assess(read.get(lesson) as IndexedLesson)),
  );
  // The mark of a stale lesson takes room too.
  return withinBudget(
    chosen.toSorted((a, b) => a.drift.length - b.drift.length),
    tokens,
  );
}

function targetOf({ root }: Repository, typed: string): Target {
  const path = [typed, realPathOf(typed)]
    .map((each) => relative(root, each))
    .find((each) => !/^\.\.(?:\/|$)/.test(each));
  if (path === undefined)
    throw new DojoError("usage", `${typed} is outside this repository.`, "Give a path inside it.");
  return { path, isFolder: ifPresent(() => statSync(typed))?.isDirectory() ?? false };
}
