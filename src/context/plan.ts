import { CLIENTS, type Client } from "../core/clients.ts";
import { lessonLabel } from "../core/lesson.ts";
import { count } from "../core/words.ts";
import { oneLine } from "../report/paint.ts";
import type { Page } from "./block.ts";
import { type ClientInUse, clientsInUse } from "./detect.ts";
import { Draft } from "./draft.ts";
import { ContextFileIndex } from "./file-index.ts";
import { Folders } from "./folders.ts";
import { tripsHermes } from "./hermes-scan.ts";
import { draftInstructions, ROOT_PREAMBLE } from "./instructions.ts";
import { clearSheet, renderSheet } from "./managed-block.ts";
import { mergeEntries } from "./merge-entries.ts";
import { inFull, type Listed } from "./outline.ts";
import { OVERVIEW, SHARED_SKILLS } from "./readers.ts";
import { Routes } from "./routes.ts";
import { draftRules } from "./rules.ts";
import { draftSkills, withoutRivalSkills } from "./skills.ts";

export interface ContextInput {
  root: string;
  /** Every tracked file, and every untracked one that is not ignored, from the root. */
  paths: string[];
  /** The proven ones. */
  lessons: Listed[];
  /** Whether the store knows this lesson as retired, refuted or purged. */
  isWithdrawn(label: string): boolean;
  /** The budget of each file. */
  tokens: number;
  /** The user's setting. Without it, they are detected. */
  clients?: Client[] | undefined;
}

export interface ContextChange {
  /** From the root, with links followed. */
  path: string;
  /** Null deletes. Bytes, since the user's part of a file need not be UTF-8. */
  content: Buffer | null;
  action: "create" | "update" | "delete";
}

export interface ContextPlan {
  /** None means that the files are up to date. */
  changes: ContextChange[];
  notices: string[];
}

/** Works out what `--write` would change. It only reads. */
export function planContext(input: ContextInput): ContextPlan {
  const survey = new ContextFileIndex(input.root, input.paths);
  const known = new Set(input.lessons.map(({ id }) => lessonLabel(id)));
  const draft = new Draft(survey, input.tokens, (label) => !known.has(label) && !input.isWithdrawn(label));
  const clients = clientsInUse(survey, input.clients);
  const routes = new Routes(survey, new Folders(input.root, input.paths), clients);
  const lessons = withoutRivalSkills(mergeEntries(input.lessons, survey));

  const overview = survey.pageAt(OVERVIEW);
  if (overview !== undefined) draft.fill(overview, { preamble: ROOT_PREAMBLE }, inFull(lessons));
  else draft.notices.add(`${OVERVIEW} is not written: it is not a plain file inside the repository.`);
  const offers = draftInstructions(draft, routes, lessons);
  for (const client of clients) {
    const rest = lessons.filter((lesson) => !offers.get(client)?.has(lesson));
    if (client.rules) draftRules(draft, client.rules, rest);
  }
  for (const folder of [SHARED_SKILLS, ...clients.flatMap(({ skills }) => skills ?? [])])
    draftSkills(draft, folder, lessons);
  rehouseForeign(draft, routes, overview);
  dropEmptySheets(draft, routes);

  const unserved = lessons.length > 0 ? describeUnserved(clients, routes, input.clients === undefined) : [];
  return { changes: changesOf(draft), notices: [...unserved, ...draft.notices].map(oneLine) };
}

/** When a folder's instructions move to another file, the entries that only the old one had move with them. */
function rehouseForeign(draft: Draft, routes: Routes, overview: Page | undefined): void {
  const labelsOf = (page: Page | undefined) =>
    (page && draft.sheets.get(page)?.entries.map(({ label }) => label)) ?? [];
  const housed = new Set([...draft.sheets.keys()].filter((page) => page !== overview).flatMap(labelsOf));
  for (const { page, folder } of draft.survey.managed.values()) {
    if (draft.sheets.has(page)) continue;
    const homes = folder === undefined ? [] : routes.outletsOf(folder).filter(({ clients }) => clients.length > 0);
    let lost = 0;
    for (const entry of draft.foreignIn(page).filter(({ label }) => !housed.has(label))) {
      const sheets = tripsHermes(entry.text) ? [] : homes.flatMap((home) => draft.sheets.get(home.page) ?? []);
      for (const sheet of sheets) sheet.entries.push(entry);
      if (sheets.length > 0) housed.add(entry.label);
      else if (!labelsOf(overview).includes(entry.label)) lost += 1;
    }
    if (lost > 0)
      draft.notices.add(
        `${page.path} is no longer in use, and held ${count(lost, "lesson")} that this store has not seen.`,
      );
  }
}

/** A root file keeps a block without entries, as a pointer, while any other file has some. */
function dropEmptySheets({ sheets }: Draft, routes: Routes): void {
  const hasLessons = [...sheets.values()].some(({ entries }) => entries.length > 0);
  const pointers = hasLessons ? routes.outletsOf("").map(({ page }) => page) : [];
  for (const [page, { entries }] of sheets) if (entries.length === 0 && !pointers.includes(page)) sheets.delete(page);
}

function describeUnserved(clients: ClientInUse[], routes: Routes, wereDetected: boolean): string[] {
  if (clients.length === 0 && wereDetected)
    return [
      `No client was detected, so none loads these lessons. Set \`clients\` in .hardknock/config.toml to any of ${CLIENTS.join(", ")}.`,
    ];
  return clients
    .filter(({ name, rules }) => rules === undefined && routes.obstacles.has(name))
    .map(({ name }) => `No file is written for ${name}: ${routes.obstacles.get(name)}.`);
}

function changesOf({ sheets, survey }: Draft): ContextChange[] {
  const contents = new Map<Page, Buffer | null>();
  for (const [page, sheet] of sheets) contents.set(page, renderSheet(page, sheet));
  for (const { page, folder } of survey.managed.values())
    if (!sheets.has(page)) contents.set(page, clearSheet(page, folder === undefined));
  return [...contents]
    .filter(([{ bytes }, content]) => content === null || !bytes?.equals(content))
    .map(([{ path, bytes }, content]): ContextChange => {
      if (content === null) return { path, content, action: "delete" };
      return { path, content, action: bytes === undefined ? "create" : "update" };
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
