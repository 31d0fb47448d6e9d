import type { Lesson } from "../core/lesson.ts";
import { lessonsStartingWith } from "../store/lessons.ts";
import type { Store } from "../store/open.ts";
import {
  putReflex,
  queuedLessons,
  type ReflexRow,
  recentSuccesses,
  reflexesWithKey,
  type Success,
  switchOf,
} from "../store/reflexes.ts";
import { editKey, matchesLine, type Reflex } from "./match.ts";
import { type NormalizedCommand, normalizeLine } from "./normalize-command.ts";
import { keysOf, patternOf } from "./pattern.ts";

/** Compiles and back-tests the reflexes of some lessons, by default of all whose status has changed. */
export function refreshReflexes(store: Store, root: string, ids = queuedLessons(store)): void {
  if (ids.length === 0) return;
  const read = new Map<Success, NormalizedCommand[]>();
  const successes = recentSuccesses(store);
  const succeededSince = (reflex: Reflex, since: string): Success | undefined =>
    successes.find((success) => {
      if (success.at <= since) return false;
      if (!read.has(success)) read.set(success, normalizeLine(success.line, root, success.folder));
      return matchesLine(reflex, read.get(success) ?? []);
    });
  store
    .transaction(() => {
      for (const id of ids) {
        const [indexed] = lessonsStartingWith(store, id);
        const isProven = indexed?.lesson.status === "proven";
        putReflex(
          store,
          id,
          isProven ? compile(store, root, indexed.lesson, indexed.provenAt ?? "", succeededSince) : undefined,
        );
      }
    })
    .immediate();
}

function compile(
  store: Store,
  root: string,
  { id, avoid, prefer, fix, scope, folder, given, underFaults }: Lesson,
  provenAt: string,
  succeededSince: (reflex: Reflex, since: string) => Success | undefined,
): Omit<ReflexRow, "lesson"> | undefined {
  const chosen = switchOf(store, id);
  const disarmed = chosen?.armed === 0 ? `disarmed by ${chosen.name}` : null;
  if (fix?.trigger)
    return {
      key: editKey(fix.trigger.file),
      obstacle: disarmed,
      pattern: JSON.stringify({ scope, folder, trigger: fix.trigger }),
    };
  if (avoid === null || prefer === null) return undefined;

  const [bad = [], good = []] = [avoid, prefer].map((line) => normalizeLine(line, root, folder));
  const reflex: Reflex = { scope, folder, pattern: patternOf(bad, good) };
  const backTest = (): string | null => {
    if (!matchesLine(reflex, bad)) return "no command of avoid can be told from prefer";
    if (matchesLine(reflex, good)) return "it would match prefer too";
    const success = succeededSince(reflex, [provenAt, chosen?.at ?? ""].sort()[1] ?? "");
    if (success) return `\`${success.line}\` has succeeded since the proof`;
    // Its command is sound in the usual case, so only a person can say that it should always be stopped.
    const isConditional = (given !== null || underFaults) && chosen?.armed !== 1;
    return isConditional ? "avoid fails only in a situation that the lesson brings about" : null;
  };
  const keys = reflex.pattern ? keysOf(reflex.pattern) : [""];
  const counts = keys.map((key) => reflexesWithKey(store, key));
  return {
    key: keys[counts.indexOf(Math.min(...counts))] ?? "",
    obstacle: disarmed ?? backTest(),
    pattern: JSON.stringify(reflex),
  };
}
