import { isDeepStrictEqual } from "node:util";
import type { Outline, SourceSpan, Versions } from "../ecosystems/test-rules.ts";
import type { ObjectReader } from "../git/reader.ts";
import { mayHoldTests, outlineOf, type Replacement, replaceSpans } from "./changed-file.ts";

interface Outlined extends Outline {
  text: string;
}

/**
 * For a file that holds both source and tests: `source`, with its tests replaced by those of `tests`. Where those are
 * alike it returns `source` itself, so that equal cells keep equal trees. So it does where it cannot tell, which
 * `changesInseparableTests` then reports.
 */
export async function swapInlineTests(
  reader: ObjectReader,
  path: string,
  source: string,
  tests: string,
): Promise<string> {
  if (!mayHoldTests(path, { old: source, new: tests })) return source;
  const [own, other] = await Promise.all([outlineOf(reader, path, source), outlineOf(reader, path, tests)]);
  if (!own || !other) return source;
  const sides = [
    { ...own, text: source },
    { ...other, text: tests },
  ] as const;
  return replaceSpans(source, [...swapDocs(...sides), ...swapBlocks(...sides)]);
}

function swapDocs(own: Outline, other: Outline): Replacement[] {
  const twins = new Map(other.docs.map((doc) => [doc.key, doc]));
  return own.docs.flatMap((doc) => {
    const twin = twins.get(doc.key);
    if (!twin || isDeepStrictEqual(twin.examples, doc.examples)) return [];
    return [{ ...doc, text: doc.fit?.(twin.text) ?? twin.text }];
  });
}

function swapBlocks(own: Outlined, other: Outlined): Replacement[] {
  const textOf = ({ start, end }: SourceSpan): string => other.text.slice(start, end);
  const wanted = new Map(other.blocks.map((block) => [block.key, textOf(block)]));
  const present = new Map(own.blocks.map((block) => [block.key, block]));
  const added = other.blocks.flatMap((block, at) => {
    if (present.has(block.key)) return [];
    // The order is kept, since a macro must be defined before it is used.
    const next = other.blocks.find(
      ({ key, scopes }, later) => later > at && present.has(key) && scopes[0] === block.scopes[0],
    );
    const scope = block.scopes.find((each) => own.scopeEnds.has(each)) ?? "";
    const start = (next && present.get(next.key)?.start) ?? own.scopeEnds.get(scope) ?? own.text.length;
    return [{ start, end: start, text: `${next ? "" : "\n"}${textOf(block)}\n` }];
  });
  return [...added, ...own.blocks.map((block) => ({ ...block, text: wanted.get(block.key) ?? "" }))];
}

/** Whether the patch may have changed test code that `swapInlineTests` leaves with the source. */
export async function changesInseparableTests(
  reader: ObjectReader,
  path: string,
  texts: Versions,
  marker: RegExp,
): Promise<boolean> {
  const [old, current] = await Promise.all([outlineOf(reader, path, texts.old), outlineOf(reader, path, texts.new)]);
  if (!old || !current) return fromFirstTest(texts.old, marker) !== fromFirstTest(texts.new, marker);
  return (
    !isDeepStrictEqual(old.inseparable, current.inseparable) || old.pages.some((page) => !current.pages.includes(page))
  );
}

/** All that may be a test in a text that cannot be parsed: what follows the blank line before the first sign of one. */
function fromFirstTest(text: string, marker: RegExp): string {
  const first = text.search(marker);
  return first < 0 ? "" : text.slice(Math.max(0, text.lastIndexOf("\n\n", first)));
}
