import { type Lesson, lessonLabel } from "../core/lesson.ts";
import type { Page } from "./block.ts";
import { renderEntry, tokensOf, withinBudget } from "./entry.ts";
import type { ContextFileIndex } from "./file-index.ts";
import { type Entry, type ManagedBlock, sheetOf } from "./managed-block.ts";
import type { Listed } from "./outline.ts";

/** For each kind: folders with nested files, one client's rules, skills. */
export const MOST_FILES = 25;
/** The two markers, and a rule's front matter. */
const FRAME_TOKENS = 30;

/** The sheets that the files should hold, as they are worked out. */
export class Draft {
  readonly sheets = new Map<Page, ManagedBlock>();
  readonly notices = new Set<string>();
  readonly survey: ContextFileIndex;
  readonly #tokens: number;
  readonly #isForeign: (label: string) => boolean;

  constructor(survey: ContextFileIndex, tokens: number, isForeign: (label: string) => boolean) {
    this.survey = survey;
    this.#tokens = tokens;
    this.#isForeign = isForeign;
  }

  /** The entries that this store can neither render nor withdraw. */
  foreignIn(page: Page | undefined): Entry[] {
    if (page === undefined) return [];
    const entries = sheetOf(page).entries.filter(({ label }) => this.#isForeign(label));
    // A union merge can leave a lesson twice.
    return [...new Map(entries.map((entry) => [entry.label, entry])).values()];
  }

  /** Gives a file its foreign entries, those `moved` from another file, and as many of the lessons as fit beside them. */
  fill(page: Page, heading: Omit<ManagedBlock, "entries">, lessons: Iterable<Lesson>, moved: Entry[] = []): void {
    const sheet = this.sheets.get(page) ?? { ...heading, entries: this.foreignIn(page) };
    for (const entry of moved) if (!sheet.entries.some(({ label }) => label === entry.label)) sheet.entries.push(entry);
    const spent = sheet.entries.reduce(
      (sum, { text }) => sum + tokensOf(text),
      FRAME_TOKENS + tokensOf(sheet.preamble),
    );
    for (const lesson of withinBudget(lessons, this.#tokens - spent))
      sheet.entries.push({ label: lessonLabel(lesson.id), text: renderEntry(lesson) });
    this.sheets.set(page, sheet);
  }

  /** Caps a kind of file. Those that hold foreign entries stay; the others compete in the order given. */
  capped(kind: string, held: string[], wanted: Iterable<string>): string[] {
    const all = [...new Set([...held, ...wanted])];
    const kept = all.slice(0, Math.max(MOST_FILES, new Set(held).size));
    if (kept.length < all.length)
      this.notices.add(`Only ${kept.length} of ${all.length} ${kind} are written. \`dojo context PATH\` has the rest.`);
    return kept;
  }

  /** The page of a rule or a skill, unless it is out of bounds or the user's own. */
  claim(path: string): Page | undefined {
    const page = this.survey.pageAt(path);
    if (page === undefined) this.notices.add(`${path} is not written: it is not a plain file inside the repository.`);
    else if (page.bytes !== undefined && page.body === undefined)
      this.notices.add(`${path} is not written: a file of yours has that name.`);
    else return page;
    return undefined;
  }
}

/** Keeps the order of the lessons, in the groups and among them. */
export function groupBy(lessons: Listed[], keyOf: (lesson: Listed) => string): Map<string, Listed[]> {
  const groups = new Map<string, Listed[]>();
  for (const lesson of lessons) {
    const key = keyOf(lesson);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [lesson]);
    else group.push(lesson);
  }
  return groups;
}
