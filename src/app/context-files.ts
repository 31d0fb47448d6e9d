import { join } from "node:path";
import { type ContextPlan, planContext } from "../context/plan.ts";
import { applyContext } from "../context/write.ts";
import { homeOf } from "../git/locate.ts";
import { Today } from "../lesson/conditions.ts";
import { lessonsStartingWith, provenLessons } from "../store/lessons.ts";
import { contextSettings } from "./context-settings.ts";
import { withRecord } from "./workspace.ts";

export interface ContextFiles {
  changes: Pick<ContextPlan["changes"][number], "path" | "action">[];
  notices: string[];
}

/** Brings the committed context files up to date, or with `write` off only says what that would change. */
export function renderContextFiles(cwd: string, write: boolean): Promise<ContextFiles> {
  return withRecord(cwd, async (store, repository) => {
    const { root } = repository;
    const plan = planContext({
      root,
      ...(await contextSettings(root)),
      paths: await new Today(root, store).paths(),
      lessons: provenLessons(store).map(({ lesson }) => lesson),
      isWithdrawn: (label) =>
        lessonsStartingWith(store, label).some(
          ({ lesson }) => lesson.status === "retired" || lesson.status === "refuted",
        ),
    });
    if (write) applyContext(root, plan, join(homeOf(repository), "tmp"));
    return { changes: plan.changes.map(({ path, action }) => ({ path, action })), notices: plan.notices };
  });
}
