import { type Lesson, lessonLabel } from "../core/lesson.ts";
import type { ContextFile } from "./context-file.ts";
import { renderEntry, tokensOf, withinBudget } from "./entry.ts";
import type { ContextFileIndex } from "./file-index.ts";
import { type BlockEntry, blockOf, type ManagedBlock } from "./managed-block.ts";
import type { ListedLesson } from "./outline.ts";

/** For each kind: folders with nested files, one client's rules, skills. */
export const MOST_FILES = 25;
/** The two markers, and a rule's front matter. */
const FRAME_TOKENS = 30;

/** The blocks that the files should hold, as they are worked out. */
export class ContextDraft {
  readonly blocks = new Map<ContextFile, ManagedBlock>();
  readonly notices = new Set<string>();
  readonly fileIndex: ContextFileIndex;
  readonly #tokens: number;
  readonly #isForeign: (label: string) => boolean;

  constructor(fileIndex: ContextFileIndex, tokens: number, isForeign: (label: string) => boolean) {
    this.fileIndex = fileIndex;
    this.#tokens = tokens;
    this.#isForeign = isForeign;
  }

  /** The entries that this store can neither render nor withdraw. */
  foreignIn(file: ContextFile | undefined): BlockEntry[] {
    if (file === undefined) return [];
    const entries = blockOf(file).entries.filter(({ label }) => this.#isForeign(label));
    // A union merge can leave a lesson twice.
    return [...new Map(entries.map((entry) => [entry.label, entry])).values()];
  }

  /** Gives a file its foreign entries, those `moved` from another file, and as many of the lessons as fit beside them. */
  fill(
    file: ContextFile,
    heading: Omit<ManagedBlock, "entries">,
    lessons: Iterable<Lesson>,
    moved: BlockEntry[] = [],
  ): void {
    const block = this.blocks.get(file) ?? { ...heading, entries: this.foreignIn(file) };
    for (const entry of moved) if (!block.entries.some(({ label }) => label === entry.label)) block.entries.push(entry);
    const spent = block.entries.reduce(
      (sum, { text }) => sum + tokensOf(text),
      FRAME_TOKENS + tokensOf(block.preamble),
    );
    for (const lesson of withinBudget(lessons, this.#tokens - spent))
      block.entries.push({ label: lessonLabel(lesson.id), text: renderEntry(lesson) });
    this.blocks.set(file, block);
  }

  /** Caps a kind of file. Those that hold foreign entries stay; the others compete in the order given. */
  capped(kind: string, held: string[], wanted: Iterable<string>): string[] {
    const all = [...new Set([...held, ...wanted])];
    const kept = all.slice(0, Math.max(MOST_FILES, new Set(held).size));
    if (kept.length < all.length)
      this.notices.add(`Only ${kept.length} of ${all.length} ${kind} are written. \`dojo context PATH\` has the rest.`);
    return kept;
  }

  /** The file of a rule or a skill, unless it is out of bounds or the user's own. */
  claim(path: string): ContextFile | undefined {
    const file = this.fileIndex.fileAt(path);
    if (file === undefined) this.notices.add(`${path} is not written: it is not a plain file inside the repository.`);
    else if (file.bytes !== undefined && file.body === undefined)
      this.notices.add(`${path} is not written: a file of yours has that name.`);
    else return file;
    return undefined;
  }
}

/** Keeps the order of the lessons, in the groups and among them. */
export function groupBy(lessons: ListedLesson[], keyOf: (lesson: ListedLesson) => string): Map<string, ListedLesson[]> {
  const groups = new Map<string, ListedLesson[]>();
  for (const lesson of lessons) {
    const key = keyOf(lesson);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [lesson]);
    else group.push(lesson);
  }
  return groups;
}
