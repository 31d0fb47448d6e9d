import type { ObjectReader } from "./reader.ts";
import { git } from "./run.ts";
import { type Change, diffTrees, type Edit, editTree, isFile, writeBlob } from "./trees.ts";
import type { Vault } from "./vault.ts";

/** Lines from `start`, counted from 0. */
interface Span {
  start: number;
  length: number;
}

/** A run of changed lines. A file that is added, removed, binary or changed in mode is one hunk, with no spans. */
export interface Hunk {
  change: Change;
  spans?: { old: Span; new: Span };
}

export async function hunksBetween(vault: Vault, from: string, to: string): Promise<Hunk[]> {
  const hunks: Hunk[] = [];
  for (const change of (await diffTrees(vault, from, to)).files) {
    const { old, new: now } = change;
    const splits = isFile(old) && isFile(now) && old.mode === now.mode;
    const args = ["diff-tree", "-p", "-U0", "--inter-hunk-context=0", from, to, "--", `:(literal)${change.path}`];
    const headers = splits ? [...(await git(args, vault.options())).matchAll(/(?<=\n)@@ -(\S+) \+(\S+) @@/g)] : [];
    if (headers.length === 0) hunks.push({ change });
    for (const [, before = "", after = ""] of headers)
      hunks.push({ change, spans: { old: spanOf(before), new: spanOf(after) } });
  }
  return hunks;
}

/** The tree that some of a diff's hunks, in their order, make of its first tree. */
export async function treeWith(
  vault: Vault,
  reader: ObjectReader,
  from: string,
  hunks: readonly Hunk[],
): Promise<string> {
  const linesOf = async (id = ""): Promise<string[]> =>
    (await reader.object(id))?.content.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
  const edits: Edit[] = [];
  for (const change of new Set(hunks.map((hunk) => hunk.change))) {
    const spans = hunks.flatMap((hunk) => (hunk.change === change && hunk.spans) || []);
    if (spans.length === 0 || change.new === undefined) {
      edits.push({ path: change.path, entry: change.new });
      continue;
    }
    const [before, after] = await Promise.all([linesOf(change.old?.id), linesOf(change.new.id)]);
    let [text, at] = ["", 0];
    for (const { old, new: now } of spans) {
      text += before.slice(at, old.start).join("") + after.slice(now.start, now.start + now.length).join("");
      at = old.start + old.length;
    }
    const id = await writeBlob(vault, Buffer.from(text + before.slice(at).join(""), "latin1"));
    edits.push({ path: change.path, entry: { mode: change.new.mode, id } });
  }
  return editTree(vault, from, edits);
}

/** An empty range is written as the line before it. */
function spanOf(range: string): Span {
  const [first = 0, length = 1] = range.split(",").map(Number);
  return { start: length === 0 ? first : first - 1, length };
}
