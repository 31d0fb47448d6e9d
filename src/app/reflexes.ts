import { DojoError } from "../core/errors.ts";
import { type Lesson, lessonLabel } from "../core/lesson.ts";
import type { ReflexState } from "../core/provenance.ts";
import { readAt } from "../guard/judge.ts";
import { placeOf } from "../guard/place.ts";
import { CurrentConditions } from "../lesson/conditions.ts";
import { findLesson } from "../lesson/record-index.ts";
import { refreshReflexes } from "../reflex/compile.ts";
import { matchingLine } from "../reflex/fire.ts";
import { normalizeCommands } from "../reflex/normalize-command.ts";
import { firingCounts } from "../store/firings.ts";
import type { Store } from "../store/open.ts";
import { allReflexes, type ReflexRow, reflexOf, setSwitch } from "../store/reflexes.ts";
import { withExistingStore } from "../workspace/workspace.ts";
import { requireConsent, requirePerson } from "./manage-lessons/actor.ts";
import type { Decision } from "./manage-lessons/decide.ts";

export interface ReflexView extends Pick<Lesson, "id" | "insight" | "avoid" | "prefer" | "scope">, ReflexState {
  trigger: { file: string; code: string } | null;
  firings: number;
}

export function listReflexes(cwd: string): Promise<ReflexView[]> {
  return withExistingStore(cwd, (store, { root }) => {
    refreshReflexes(store, root);
    return viewsOf(store, root, allReflexes(store));
  });
}

/** The armed reflexes that a line would set off from here. */
export function testReflexes(cwd: string, line: string): Promise<ReflexView[]> {
  return withExistingStore(cwd, (store, { root }) => {
    refreshReflexes(store, root);
    return viewsOf(
      store,
      root,
      matchingLine(store, normalizeCommands(readAt(line, placeOf(cwd)).commands, root), process.env).flatMap(
        (id) => reflexOf(store, id) ?? [],
      ),
    );
  });
}

/** Arming starts the back-test afresh from now. Either holds in this clone only. */
export function switchReflex({ cwd, id, by, consent }: Decision, armed: boolean): Promise<ReflexView> {
  requirePerson(by, `${armed ? "arm" : "disarm"} a reflex`);
  return withExistingStore(cwd, async (store, { root }) => {
    const { lesson } = findLesson(store, id);
    const { insight, avoid, status } = lesson;
    refreshReflexes(store, root);
    if (reflexOf(store, lesson.id) === undefined) {
      const cause = status === "proven" ? "it names no command to avoid and no piece of code" : `it is ${status}`;
      throw new DojoError(
        "bad_lesson",
        `Lesson ${lessonLabel(lesson.id)} has no reflex: ${cause}.`,
        "`dojo reflex list` lists those that have one.",
      );
    }
    if (!armed) await requireConsent(consent, "Stop guarding against it?", { lesson: insight, avoid });
    setSwitch(store, lesson.id, { armed: +armed, at: new Date().toISOString(), name: by.name });
    refreshReflexes(store, root, [lesson.id]);
    return (await viewsOf(store, root, [reflexOf(store, lesson.id) as ReflexRow]))[0] as ReflexView;
  });
}

export function stateOfReflex({ obstacle }: ReflexRow, { status, fix }: Lesson): ReflexState {
  const state = obstacle !== null ? "unarmed" : status === "stale" || fix ? "advises" : "armed";
  return { armed: obstacle === null, state, obstacle };
}

function viewsOf(store: Store, root: string, rows: readonly ReflexRow[]): Promise<ReflexView[]> {
  const [today, counts] = [new CurrentConditions(root, store), firingCounts(store)];
  const viewOf = async (row: ReflexRow): Promise<ReflexView> => {
    const lesson = await today.assess(findLesson(store, row.lesson));
    const { id, insight, avoid, prefer, scope, fix } = lesson;
    return {
      id,
      ...stateOfReflex(row, lesson),
      insight,
      avoid,
      prefer,
      scope,
      trigger: fix?.trigger ?? null,
      firings: counts.get(id) ?? 0,
    };
  };
  return Promise.all(rows.map(viewOf));
}
