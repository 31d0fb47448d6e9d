import { settleAll } from "../core/settle-all.ts";
import type { ObjectStore } from "./object-store.ts";
import type { ObjectReader } from "./reader.ts";
import { git } from "./run.ts";
import { type Change, diffTrees, type Edit, editTree, isFile, writeBlob } from "./trees.ts";

/** Lines from `start`, counted from 0. */
interface Span {
  start: number;
  length: number;
}

/** A run of changed lines. A file that is added, removed, binary or changed in mode is one hunk, with no spans. */
export interface Hunk {
  change: Change;
  spans?: Spans;
  /** How many hunks its file has. */
  inFile: number;
}

interface Spans {
  old: Span;
  new: Span;
}

export async function hunksBetween(objectStore: ObjectStore, from: string, to: string): Promise<Hunk[]> {
  const [diff, spansByBlobs] = await settleAll([diffTrees(objectStore, from, to), editedSpans(objectStore, from, to)]);
  return diff.files.flatMap((change): Hunk[] => {
    const { old, new: now } = change;
    const splits = isFile(old) && isFile(now) && old.mode === now.mode;
    const all = (splits && spansByBlobs.get(`${old.id}..${now.id}`)) || [];
    return all.length === 0 ? [{ change, inFile: 1 }] : all.map((spans) => ({ change, spans, inFile: all.length }));
  });
}

/** The tree that some of a diff's hunks, in their order, make of its first tree. */
export async function treeWith(
  objectStore: ObjectStore,
  reader: ObjectReader,
  from: string,
  hunks: readonly Hunk[],
): Promise<string> {
  const linesOf = async (id = ""): Promise<string[]> =>
    (await reader.object(id))?.content.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
  const byFile = new Map<Change, Hunk[]>();
  for (const hunk of hunks) byFile.get(hunk.change)?.push(hunk) ?? byFile.set(hunk.change, [hunk]);
  const edits: Edit[] = [];
  for (const [change, chosen] of byFile) {
    if (chosen.length === chosen[0]?.inFile || change.new === undefined) {
      edits.push({ path: change.path, entry: change.new });
      continue;
    }
    const [before, after] = await Promise.all([linesOf(change.old?.id), linesOf(change.new.id)]);
    let [text, at] = ["", 0];
    for (const { old, new: now } of chosen.flatMap(({ spans }) => spans ?? [])) {
      text += before.slice(at, old.start).join("") + after.slice(now.start, now.start + now.length).join("");
      at = old.start + old.length;
    }
    const id = await writeBlob(objectStore, Buffer.from(text + before.slice(at).join(""), "latin1"));
    edits.push({ path: change.path, entry: { mode: change.new.mode, id } });
  }
  return editTree(objectStore, from, edits);
}

/** By "OLD..NEW", the ids of a file's two sides, which need no unquoting as its name would. */
async function editedSpans(objectStore: ObjectStore, from: string, to: string): Promise<Map<string, Spans[]>> {
  const flags = ["-p", "-U0", "--inter-hunk-context=0", "--full-index", "--no-renames", "--diff-filter=M"];
  const patch = await git(["diff-tree", ...flags, from, to], objectStore.options());
  const found = new Map<string, Spans[]>();
  let spans: Spans[] = [];
  for (const [, blobs, before = "", after = ""] of patch.matchAll(/\n(?:index (\S+)|@@ -(\S+) \+(\S+) @@)/g)) {
    if (blobs === undefined) spans.push({ old: spanOf(before), new: spanOf(after) });
    else {
      spans = [];
      found.set(blobs, spans);
    }
  }
  return found;
}

/** An empty range is written as the line before it. */
function spanOf(range: string): Span {
  const [first = 0, length = 1] = range.split(",").map(Number);
  return { start: length === 0 ? first : first - 1, length };
}
