import { parsePatch } from "../core/parse-patch.ts";
import type { ObjectStore } from "../git/object-store.ts";
import { git } from "../git/run.ts";
import type { TrialState } from "../verdict/trial-state.ts";

const MOST_HUNKS = 3;
const MOST_LINES = 30;

/** The change to the tests that a `review` is about: that to the edited tests' own files if there is one, removals first. */
export async function testEditOf(
  objectStore: ObjectStore,
  { cells, unsplitFiles }: Pick<TrialState, "cells" | "unsplitFiles">,
  editedUnits: readonly string[],
): Promise<string | null> {
  const files = new Set(editedUnits);
  const inSource = [...(unsplitFiles ?? [])].filter((file) => files.has(file) || files.has(""));
  const from = inSource.length > 0 ? cells["old/old"] : cells["new/old"];
  const patch = await git(
    [
      "diff-tree",
      "-p",
      "-U2",
      "--find-renames",
      from,
      cells["new/new"],
      "--",
      ...inSource.map((file) => `:(literal)${file}`),
    ],
    objectStore.options(),
  );
  const hunks = parsePatch(patch).flatMap(({ name: path, hunks: inFile }) =>
    inFile.map((hunk) => ({ ...hunk, path, removes: hunk.lines.some(({ kind }) => kind === "removed") })),
  );
  const own = hunks.filter(({ path }) => files.has(path));
  const relevant = own.length > 0 ? own : hunks;
  const shown = relevant.toSorted((a, b) => Number(b.removes) - Number(a.removes)).slice(0, MOST_HUNKS);
  const lines = shown.flatMap(({ path, header, lines: body }) =>
    [`${/^@@.*?@@/.exec(header)?.[0]} ${path}`, ...body.map(({ text }) => text)].join("\n").trimEnd().split("\n"),
  );
  const isCut = lines.length > MOST_LINES || relevant.length > MOST_HUNKS;
  return lines.length === 0 ? null : [...lines.slice(0, MOST_LINES), ...(isCut ? ["..."] : [])].join("\n");
}
