import { brokenBlock, encoded, type Page, withBlock, withoutBlock } from "./block.ts";
import { outsideFences } from "./fences.ts";

const FRONT_MATTER = /^---\r?\n.*?\n---\r?\n(?:\r?\n)?/s;
const PROVENANCE = /^PROVENANCE: lesson ([0-9a-f]{12})\b(?:, confidence (0\.\d+)(?:, trial ([0-9a-f]+))?)?/m;

export interface Entry {
  label: string;
  text: string;
}

/** What a file's block says. */
export interface ManagedBlock {
  preamble: string;
  entries: Entry[];
  /** Of a rule or a skill. Undefined leaves what is there. */
  frontMatter?: string | undefined;
}

export function sheetOf({ path, body = "" }: Page): ManagedBlock {
  const { lines } = outsideFences(body);
  const starts = lines.filter(({ text }) => text.startsWith("TRIGGER:")).map(({ start }) => start);
  const entries = starts.map((start, index) => {
    const text = body.slice(start, starts[index + 1]).trimEnd();
    const label = PROVENANCE.exec(text)?.[1];
    if (label === undefined) throw brokenBlock(path, `entry ${index + 1} of dojo's block names no lesson`);
    return { label, text };
  });
  return { preamble: body.slice(0, starts[0]).trimEnd(), entries };
}

/** What an entry says stands behind its lesson. */
export function groundsOf(text: string): { confidence: number; trial: string | undefined; reviewed: boolean } {
  const [, , confidence = 0, trial] = PROVENANCE.exec(text) ?? [];
  return { confidence: Number(confidence), trial, reviewed: !/^LESSON: \(unreviewed\) /m.test(text) };
}

/** Whether dojo wrote all of the file. Front matter is dojo's only in a rule or a skill. */
export function isGenerated({ body, before, after }: Page, hasFrontMatter: boolean): boolean {
  return body !== undefined && (hasFrontMatter ? before.replace(FRONT_MATTER, "") : before) === "" && !after.trim();
}

/** The bytes of the file once it says `sheet`, which are its present bytes if it already does. */
export function renderSheet(page: Page, sheet: ManagedBlock): Buffer {
  const { frontMatter } = sheet;
  const before =
    frontMatter === undefined ? page.before : encoded(frontMatter, page.eol) + page.before.replace(FRONT_MATTER, "");
  const body = bodyOf(sheet);
  const isCurrent = page.body !== undefined && before === page.before && body === bodyOf(sheetOf(page));
  return isCurrent && page.bytes ? page.bytes : withBlock({ ...page, before }, body);
}

/** The bytes of the file without its block, or null where nothing is left. */
export function clearSheet(page: Page, hasFrontMatter: boolean): Buffer | null {
  return isGenerated(page, hasFrontMatter) ? null : withoutBlock(page);
}

/** The order follows from the entries alone, so clones that know different lessons agree on it. */
function bodyOf({ preamble, entries }: ManagedBlock): string {
  const confidenceOf = ({ text }: Entry) => groundsOf(text).confidence;
  const ordered = entries.toSorted((a, b) => confidenceOf(b) - confidenceOf(a) || (a.label < b.label ? -1 : 1));
  return [preamble, ...ordered.map(({ text }) => text)].filter(Boolean).join("\n\n");
}
