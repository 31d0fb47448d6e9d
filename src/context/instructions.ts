import { type Lesson, lessonLabel } from "../core/lesson.ts";
import { folderOf, isWithin } from "../core/paths.ts";
import { baseOf } from "../lesson/scope.ts";
import type { ClientInUse } from "./detect-clients.ts";
import { type ContextDraft, groupBy } from "./draft.ts";
import { isEverywhere, renderEntry } from "./entry.ts";
import { cached } from "./file-index.ts";
import { tripsHermes } from "./hermes-scan.ts";
import { inFull, type ListedLesson, wholeOf } from "./outline.ts";
import { IMPORT_AGENTS, type TargetFile, type TargetFiles } from "./target-files.ts";

export const HEADING = "## Lessons from dojo";
/** Codex loads no file below its working folder, and no client is sent what the budget left out. */
export const ROOT_PREAMBLE = `${HEADING}\n\nBefore you work on a path, run \`dojo context PATH\` for its lessons.`;

/** Drafts AGENTS.md and its kin, and returns the lessons that each client is offered through them. */
export function draftInstructions(
  draft: ContextDraft,
  targetFiles: TargetFiles,
  lessons: ListedLesson[],
): Map<ClientInUse, Set<ListedLesson>> {
  const byFolder = groupBy(lessons, ({ scope }) => targetFiles.homeOf(commonFolderOf(scope)));
  const foreign = [...draft.fileIndex.managed.values()].flatMap(({ file, folder }) =>
    folder ? draft.foreignIn(file).map((entry) => ({ entry, folder, home: targetFiles.homeOf(folder) })) : [],
  );
  const held = foreign.map(({ home }) => home).filter(Boolean);
  const nested = draft.capped("nested files", held, [...byFolder.keys()].filter(Boolean));
  const offers = new Map<ClientInUse, Set<ListedLesson>>();
  for (const folder of ["", ...nested]) {
    // The entries of a folder that takes no file any more go to the one above that does.
    const moved = foreign
      .filter((each) => each.home === folder && each.folder !== folder && !tripsHermes(each.entry.text))
      .map(({ entry }) => entry);
    for (const target of targetFiles.targetsOf(folder)) {
      const offered = new Set(lessonsFor(target, byFolder.get(folder) ?? []));
      const admitted = targetFiles.isScanned(folder, target.file) ? screened(draft, target, offered) : inFull(offered);
      const takesScoped = target.clients.some(({ rules }) => !rules);
      draft.fill(target.file, { preamble: preambleOf(target, folder) }, admitted, takesScoped ? moved : []);
      for (const client of target.clients) {
        const all = cached(offers, client, () => new Set());
        for (const lesson of offered) all.add(lesson);
      }
    }
  }
  return offers;
}

/** One file for a lesson, so that an agent which visits two of its folders does not get it twice. */
function commonFolderOf(scope: string[]): string {
  const bases = scope.map(baseOf);
  let folder = bases[0] ?? "";
  while (!bases.every((base) => isWithin(base, folder))) folder = folderOf(folder);
  return folder;
}

function lessonsFor({ clients }: TargetFile, lessons: ListedLesson[]): ListedLesson[] {
  if (clients.length === 0) return [];
  return clients.every(({ rules }) => rules) ? lessons.filter(({ scope }) => isEverywhere(scope)) : lessons;
}

function preambleOf({ clients, importsAgentsFile }: TargetFile, folder: string): string {
  if (importsAgentsFile) return clients.length === 0 ? IMPORT_AGENTS : `${IMPORT_AGENTS}\n\n${ROOT_PREAMBLE}`;
  return folder === "" ? ROOT_PREAMBLE : HEADING;
}

/** Takes out of `offered` what Hermes would object to, which leaves it to the rules. */
function* screened(draft: ContextDraft, { file }: TargetFile, offered: Set<ListedLesson>): Generator<Lesson> {
  for (const listed of offered) {
    const lesson = wholeOf(listed);
    if (tripsHermes(renderEntry(lesson))) {
      offered.delete(listed);
      draft.notices.add(
        `Lesson ${lessonLabel(lesson.id)} is left out of ${file.path}: its text would make Hermes drop the whole file.`,
      );
    } else yield lesson;
  }
}
