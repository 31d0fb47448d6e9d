import { existsSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { renderEntry } from "../../context/entry.ts";
import { readText, realPathOf } from "../../core/files.ts";
import { type Lesson, lessonLabel } from "../../core/lesson.ts";
import { readAt } from "../../guard/judge.ts";
import { lessonsForFailure, lessonsInScope, type ScopeTarget } from "../../lesson/retrieval.ts";
import type { IndexedLesson } from "../../store/lessons.ts";
import { withinTokens } from "../choose-lessons.ts";
import type { HookSession } from "./hook-call.ts";

/** Each is added to a conversation for good. */
const TOKENS_AN_EVENT = 400;
const MOST_TARGETS = 20;
const MOST_FOR_A_FAILURE = 2;

/** The lessons that this event calls for and that the agent has not been told, as paragraphs. */
export async function newLessons(hookSession: HookSession): Promise<string[]> {
  const { event, store, root, notes, kind } = hookSession;
  if (event.forgot) for (const prefix of ["told ", "touched "]) notes.take(prefix);
  const tell = async (
    heading: string,
    note: string,
    found: Iterable<IndexedLesson>,
    isKnown = (_: Lesson) => false,
  ): Promise<string[]> => {
    const untold = function* (): Generator<IndexedLesson> {
      for (const each of found)
        if (notes.get(`${note} ${each.lesson.id}`) === undefined && !isKnown(each.lesson)) yield each;
    };
    const lessons = (await withinTokens(store, root, untold(), TOKENS_AN_EVENT)).filter(({ id }) =>
      notes.claim(`${note} ${id}`),
    );
    for (const { id } of lessons) notes.claim(`told ${id}`);
    return lessons.length === 0 ? [] : [[heading, ...lessons.map(renderEntry)].join("\n\n")];
  };

  const command = event.action?.kind === "shell" ? event.action.command : "";
  // The exit code of `npm test | tail` is that of `tail`.
  const mayHaveFailed =
    event.phase === "after" &&
    command !== "" &&
    (event.outcome?.failed !== false || ["|", ";", "\n"].some((mark) => command.includes(mark)));
  const known = mayHaveFailed
    ? lessonsForFailure(store, stripVTControlCharacters(event.outcome?.output ?? ""), {
        limit: MOST_FOR_A_FAILURE,
        provenOnly: true,
      })
    : [];
  const forFailure = await tell("Dojo has seen this failure before in this repository.", "told of failure", known);
  // Beside an error, a lesson about the whole repository would read as its remedy, so it waits for the next event.
  const waits = ({ path }: ScopeTarget): boolean => path === "" && event.outcome?.failed === true;
  const targets = targetsOf(hookSession).filter((target) => !waits(target) && notes.claim(`touched ${target.path}`));
  if (targets.length === 0) return forFailure;
  const alreadyRead = kind.contextFiles.map((name) => readText(join(root, name))).join();
  const isInContextFile = ({ id, status }: Lesson): boolean =>
    status === "proven" && alreadyRead.includes(lessonLabel(id));
  return [
    ...forFailure,
    ...(await tell(
      "Dojo's experiments have shown this about these files.",
      "told",
      lessonsInScope(store, targets),
      isInContextFile,
    )),
  ];
}

export function targetsOf({
  event: { action },
  place,
  root,
}: Pick<HookSession, "event" | "place" | "root">): ScopeTarget[] {
  const named =
    action?.kind === "shell"
      ? readAt(action.command, place).commands.flatMap(({ folder, program, args }) =>
          folder === undefined
            ? []
            : [
                folder,
                ...[program, ...args.map(({ text }) => text)]
                  .filter((text) => /^[^-\n][^\n]{0,300}$/.test(text))
                  .map((text) => resolve(folder, text)),
              ],
        )
      : (action?.kind === "edit" ? action.edits.map(({ path }) => path) : (action?.paths ?? [])).map((path) =>
          resolve(place.cwd, path),
        );
  return [...new Set([...named.slice(0, 10 * MOST_TARGETS), place.cwd])]
    .flatMap((typed): ScopeTarget[] => {
      // A word of a command may be too long for a path.
      const stats = existsSync(typed) ? statSync(typed) : undefined;
      const path = relative(root, realPathOf(typed));
      const isReal = stats !== undefined || action?.kind !== "shell";
      return isReal && !/^\.\.(?:\/|$)/.test(path)
        ? [{ path, isFolder: stats?.isDirectory() ?? false, shallow: true }]
        : [];
    })
    .slice(0, MOST_TARGETS);
}
