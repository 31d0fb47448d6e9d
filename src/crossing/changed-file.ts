import { rulesFor } from "../ecosystems/test-files.ts";
import type { Outline, SourceSpan, Versions } from "../ecosystems/test-rules.ts";
import type { ObjectReader } from "../git/reader.ts";
import { type Change, type Entry, isFile } from "../git/trees.ts";

export interface Replacement extends SourceSpan {
  text: string;
}

/** A side that lacks the file has an empty text. */
export async function textsOf(reader: ObjectReader, change: Change): Promise<Versions> {
  const read = async (entry: Entry | undefined): Promise<string> =>
    (isFile(entry) && (await reader.text(entry.id))) || "";
  const [old, current] = await Promise.all([read(change.old), read(change.new)]);
  return { old, new: current };
}

export function isModified(change: Change): boolean {
  return isFile(change.old) && isFile(change.new);
}

/** Whether either version may hold tests among its source. Most files do not, and are never parsed. */
export function mayHoldTests(path: string, texts: Versions): boolean {
  const marker = rulesFor(path)?.inlineTests?.marker;
  return marker !== undefined && (marker.test(texts.old) || marker.test(texts.new));
}

const outlines = new WeakMap<ObjectReader, Map<string, Promise<Outline | undefined>>>();

/** Undefined where the text cannot be parsed. A text is parsed once for as long as its reader lives. */
export function outlineOf(reader: ObjectReader, path: string, text: string): Promise<Outline | undefined> {
  const known = outlines.get(reader) ?? new Map<string, Promise<Outline | undefined>>();
  const key = `${path}\0${text}`;
  const outline = known.get(key) ?? Promise.resolve(rulesFor(path)?.inlineTests?.outline(path, text));
  outlines.set(reader, known.set(key, outline));
  return outline;
}

/** The spans must not overlap. Insertions at one place keep their order. */
export function replaceSpans(text: string, replacements: readonly Replacement[]): string {
  const sorted = replacements.toSorted((a, b) => a.start - b.start || a.end - b.end);
  const pieces = sorted.map((each, at) => text.slice(sorted[at - 1]?.end ?? 0, each.start) + each.text);
  return pieces.join("") + text.slice(sorted.at(-1)?.end ?? 0);
}
