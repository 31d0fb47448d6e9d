import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { DojoError } from "../core/errors.ts";
import { ifPresent, realPathOf } from "../core/files.ts";
import type { Lesson } from "../core/lesson.ts";
import type { Repository } from "../git/repository.ts";
import { lessonsInScope, type ScopeTarget } from "../lesson/retrieval.ts";
import { withinTokens } from "./choose-lessons.ts";
import { contextSettings } from "./context-settings.ts";
import { withLessons } from "./manage-lessons/browse.ts";

/** The lessons that an agent at work on these paths should know. With no path, those for the user's folder. */
export function contextFor(cwd: string, paths: readonly string[], tokens: number | undefined): Promise<Lesson[]> {
  return withLessons(cwd, async (store, repository) => {
    const targets = (paths.length > 0 ? paths : ["."]).map((path) => targetOf(repository, resolve(cwd, path)));
    return withinTokens(
      store,
      repository.root,
      lessonsInScope(store, targets),
      tokens ?? (await contextSettings(repository.root)).tokens,
    );
  });
}

function targetOf({ root }: Repository, typed: string): ScopeTarget {
  const path = [typed, realPathOf(typed)]
    .map((each) => relative(root, each))
    .find((each) => !/^\.\.(?:\/|$)/.test(each));
  if (path === undefined)
    throw new DojoError("usage", `${typed} is outside this repository.`, "Give a path inside it.");
  return { path, isFolder: ifPresent(() => statSync(typed))?.isDirectory() ?? false };
}
