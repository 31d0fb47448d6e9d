import { rulesFor } from "../ecosystems/test-files.ts";
import type { DocComment } from "../ecosystems/test-rules.ts";
import type { ObjectReader } from "../git/reader.ts";
import type { Change } from "../git/trees.ts";
import { mayHoldTests, outlineOf, textsOf } from "./changed-file.ts";

/**
 * An item that is renamed or moved has no twin to take its old examples. Unless they stand unchanged somewhere, they
 * must still run against the new source. Gives, by path, the code to add for that to the candidate's files.
 */
export async function movedExamples(reader: ObjectReader, changes: readonly Change[]): Promise<Map<string, string>> {
  const files = changes.filter(({ path }) => rulesFor(path)?.inlineTests?.standAlone);
  const read = await Promise.all(
    files.map(async (change) => ({ path: change.path, ...(await textsOf(reader, change)) })),
  );
  const docsIn = async (path: string, text: string): Promise<DocComment[]> =>
    (await outlineOf(reader, path, text))?.docs ?? [];
  const without = (docs: DocComment[], others: DocComment[]): DocComment[] => {
    const keys = new Set(others.map(({ key }) => key));
    return docs.filter(({ key }) => !keys.has(key));
  };

  const lost: { path: string; doc: DocComment }[] = [];
  for (const { path, old, new: current } of read) {
    if (!mayHoldTests(path, { old, new: "" })) continue;
    const docs = without(await docsIn(path, old), current === "" ? [] : await docsIn(path, current));
    lost.push(...docs.filter(({ examples }) => examples.length > 0).map((doc) => ({ path, doc })));
  }
  const additions = new Map<string, string>();
  if (lost.length === 0) return additions;

  const kept = new Set<string>();
  const arrived: { path: string; doc: DocComment }[] = [];
  const names = [...new Set(lost.flatMap(({ doc }) => doc.name || []))];
  for (const { path, old, new: current } of read) {
    if (!mayHoldTests(path, { old: "", new: current }) && !names.some((name) => current.includes(name))) continue;
    const docs = await docsIn(path, current);
    for (const example of docs.flatMap(({ examples }) => examples)) kept.add(example);
    arrived.push(...without(docs, old === "" ? [] : await docsIn(path, old)).map((doc) => ({ path, doc })));
  }
  for (const [number, { path, doc }] of lost.entries()) {
    if (doc.examples.every((example) => kept.has(example))) continue;
    const rules = rulesFor(path);
    const places = arrived.filter((each) => rulesFor(each.path) === rules);
    const withExamples = places.filter((each) => each.doc.examples.length > 0);
    // With no such place the item was removed, and its examples go with it.
    const place =
      places.find((each) => doc.name !== "" && each.doc.name === doc.name) ??
      withExamples.find((each) => each.path === path) ??
      withExamples[0];
    if (place)
      additions.set(place.path, (additions.get(place.path) ?? "") + rules?.inlineTests?.standAlone?.(doc, number));
  }
  return additions;
}
