import { type Lesson, lessonLabel } from "../core/lesson.ts";
import { describeConfidence } from "../core/words.ts";
import type { Ruling } from "../guard/ruling.ts";
import { CurrentConditions } from "../lesson/conditions.ts";
import { oneLine } from "../report/paint.ts";
import { type IndexedLesson, lessonsStartingWith } from "../store/lessons.ts";
import type { Store } from "../store/open.ts";
import { armedReflexes } from "../store/reflexes.ts";
import { editKey, matchesEdit, matchesLine, type Reflex } from "./match.ts";
import type { NormalizedCommand } from "./normalize-command.ts";
import { keysOf } from "./pattern.ts";

/** So many matches are enough to find one that is not stale. */
const MOST_ASSESSED = 5;

export interface ReflexRuling extends Ruling {
  lesson: Lesson;
}

/** The lessons whose armed reflexes match a line. */
export function matchingLine(store: Store, line: readonly NormalizedCommand[], env: NodeJS.ProcessEnv = {}): string[] {
  return matching(store, line.flatMap(keysOf), (reflex) => matchesLine(reflex, line, env));
}

export function matchingEdit(store: Store, file: string, written: string, replaced: string): string[] {
  return matching(store, [editKey(file)], (reflex) => matchesEdit(reflex, written, replaced));
}

/** A stale lesson only advises, and so does one about code. */
export async function rulingOf(store: Store, root: string, ids: readonly string[]): Promise<ReflexRuling | undefined> {
  const today = new CurrentConditions(root, store);
  const indexed = ids.slice(0, MOST_ASSESSED).flatMap((id): IndexedLesson[] => lessonsStartingWith(store, id));
  // The queue may not have been worked off, if the store is locked.
  const lessons = await Promise.all(
    indexed.filter(({ lesson }) => lesson.status === "proven").map((each) => today.assess(each)),
  );
  const lesson = lessons.find(({ status }) => status === "proven") ?? lessons[0];
  if (lesson === undefined) return undefined;
  const decision = lesson.status === "proven" && !lesson.fix ? "deny" : "advise";
  return { decision, rule: `reflex.${lessonLabel(lesson.id)}`, reason: reasonOf(lesson), lesson };
}

function matching(store: Store, keys: readonly string[], matches: (reflex: Reflex) => boolean): string[] {
  return armedReflexes(store, keys).flatMap(({ lesson, pattern }) =>
    matches(JSON.parse(pattern) as Reflex) ? [lesson] : [],
  );
}

function reasonOf({ id, insight, reviewed, status, confidence, reason, avoid, prefer, fix, folder }: Lesson): string {
  const label = lessonLabel(id);
  const advice = fix
    ? `This edit writes \`${fix.trigger?.code}\`, which a proven fix changed.`
    : `\`${avoid}\` is known to go wrong here. What works${folder ? `, in ${folder}` : ""}: \`${prefer}\`.`;
  const evidence =
    status === "stale"
      ? `stale: ${reason}`
      : `${reason}${confidence === null ? "" : `, ${describeConfidence(confidence)}`}`;
  return oneLine(
    `${advice.replaceAll("\n", "; ")} Lesson ${label}${reviewed ? "" : " (unreviewed)"}: ${JSON.stringify(insight)} (${evidence}; see \`dojo why ${label}\`).`,
  );
}
