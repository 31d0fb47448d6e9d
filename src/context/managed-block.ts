import { brokenBlock, type ContextFile, encoded, withBlock, withoutBlock } from "./context-file.ts";
import { outsideFences } from "./outside-fences.ts";

const FRONT_MATTER = /^---\r?\n.*?\n---\r?\n(?:\r?\n)?/s;
const PROVENANCE = /^PROVENANCE: lesson ([0-9a-f]{12})\b(?:, confidence (0\.\d+)(?:, trial ([0-9a-f]+))?)?/m;

export interface BlockEntry {
  label: string;
  text: string;
}

/** What a file's block says. */
export interface ManagedBlock {
  preamble: string;
  entries: BlockEntry[];
  /** Of a rule or a skill. Undefined leaves what is there. */
  frontMatter?: string | undefined;
}

export function blockOf({ path, body = "" }: ContextFile): ManagedBlock {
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
export function provenanceIn(text: string): { confidence: number; trial: string | undefined; reviewed: boolean } {
  const [, , confidence = 0, trial] = PROVENANCE.exec(text) ?? [];
  return { confidence: Number(confidence), trial, reviewed: !/^LESSON: \(unreviewed\) /m.test(text) };
}

/** Whether dojo wrote all of the file. Front matter is dojo's only in a rule or a skill. */
export function isGenerated({ body, before, after }: ContextFile, hasFrontMatter: boolean): boolean {
  return body !== undefined && (hasFrontMatter ? before.replace(FRONT_MATTER, "") : before) === "" && !after.trim();
}

/** The bytes of the file once it holds `block`, which are its present bytes if it already does. */
export function renderBlock(file: ContextFile, block: ManagedBlock): Buffer {
  const { frontMatter } = block;
  const before =
    frontMatter === undefined ? file.before : encoded(frontMatter, file.eol) + file.before.replace(FRONT_MATTER, "");
  const body = bodyOf(block);
  const isCurrent = file.body !== undefined && before === file.before && body === bodyOf(blockOf(file));
  return isCurrent && file.bytes ? file.bytes : withBlock({ ...file, before }, body);
}

/** The bytes of the file without its block, or null where nothing is left. */
export function clearBlock(file: ContextFile, hasFrontMatter: boolean): Buffer | null {
  return isGenerated(file, hasFrontMatter) ? null : withoutBlock(file);
}

/** The order follows from the entries alone, so clones that know different lessons agree on it. */
function bodyOf({ preamble, entries }: ManagedBlock): string {
  const confidenceOf = ({ text }: BlockEntry) => provenanceIn(text).confidence;
  const ordered = entries.toSorted((a, b) => confidenceOf(b) - confidenceOf(a) || (a.label < b.label ? -1 : 1));
  return [preamble, ...ordered.map(({ text }) => text)].filter(Boolean).join("\n\n");
}
