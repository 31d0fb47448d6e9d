import { join } from "node:path";
import type { ListedLesson } from "../context/outline.ts";
import { type ContextPlan, planContext } from "../context/plan.ts";
import { applyContext } from "../context/write.ts";
import { homeOf } from "../git/locate.ts";
import { listFiles } from "../git/status.ts";
import { lessonNumbered, lessonsStartingWith, provenOutlines } from "../store/lessons.ts";
import type { Store } from "../store/open.ts";
import { contextSettings } from "./context-settings.ts";
import { withLessons } from "./manage-lessons/browse.ts";

export interface ContextFiles {
  changes: Pick<ContextPlan["changes"][number], "path" | "action">[];
  notices: string[];
}

/** Brings the committed context files up to date, or with `write` off only says what that would change. */
export function renderContextFiles(cwd: string, write: boolean): Promise<ContextFiles> {
  return withLessons(cwd, async (store, repository) => {
    const { root } = repository;
    const settings = await contextSettings(root);
    const paths = await listFiles(root);
    const isWithdrawn = (label: string): boolean =>
      lessonsStartingWith(store, label).some(
        ({ lesson }) => lesson.status === "retired" || lesson.status === "refuted",
      );
    // In one transaction, a lesson that was listed can still be read.
    const plan = store.transaction(() =>
      planContext({ root, ...settings, paths, lessons: provenIn(store), isWithdrawn }),
    )();
    if (write) applyContext(root, plan, join(homeOf(repository), "tmp"));
    return { changes: plan.changes.map(({ path, action }) => ({ path, action })), notices: plan.notices };
  });
}

function provenIn(store: Store): ListedLesson[] {
  return provenOutlines(store).map(({ number, id, scope, confidence, isSkill }) => {
    const read = () => lessonNumbered(store, number).lesson;
    return isSkill ? read() : { id, scope, confidence, skill: null, read };
  });
}
