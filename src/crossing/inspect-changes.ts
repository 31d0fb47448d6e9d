import type { ChangeFacts } from "../core/change-facts.ts";
import { rulesFor } from "../ecosystems/test-files.ts";
import type { Outline } from "../ecosystems/test-rules.ts";
import { filesOf, type ObjectReader } from "../git/reader.ts";
import type { GitOptions } from "../git/run.ts";
import { type Change, isFile } from "../git/trees.ts";
import { isolatesTestFiles } from "../runners/isolation.ts";
import { onlyLints } from "../runners/linters.ts";
import type { ResolvedCommand } from "../runners/resolve-command.ts";
import { isModified, mayHoldTests, outlineOf, textsOf } from "./changed-file.ts";
import type { Crossing } from "./cross.ts";
import { changesInseparableTests } from "./inline-tests.ts";
import { isImportedByOtherTests } from "./test-imports.ts";
import { testPaths } from "./test-paths.ts";

export interface InspectRequest extends Crossing {
  reader: ObjectReader;
  changes: readonly Change[];
  resolved: ResolvedCommand;
  /** The `tests` setting. */
  patterns: readonly string[];
  /** Git's options for the reality that holds the candidate. */
  candidate: GitOptions;
}

export async function inspectChanges(request: InspectRequest): Promise<ChangeFacts> {
  const { reader, changes, resolved, cells, testFiles, candidate } = request;
  const declared = testPaths(request.patterns);
  const crossed = new Set(testFiles);
  const doubtful = onlyLints(resolved)
    ? []
    : changes.filter((change) => isFile(change.new) && declared(change.path) === undefined);
  const found = await Promise.all(doubtful.map((change) => inspectFile(request, change, crossed.has(change.path))));
  const pathsWhere = (fact: keyof FileFacts): string[] =>
    doubtful.filter((_, at) => found[at]?.[fact]).map(({ path }) => path);

  const files = filesOf(reader, cells["new/new"]);
  const isCrossed = cells["old/new"] !== cells["new/new"] && cells["new/old"] !== cells["new/new"];
  const [changesHelper, isolated, ...movesExamples] = await Promise.all([
    cells["old/new"] !== cells["new/new"] && isImportedByOtherTests(candidate, files, testFiles),
    !isCrossed || isolatesTestFiles(resolved, files),
    ...doubtful.filter(({ path }) => crossed.has(path)).map((change) => holdsOnlyMovedExamples(request, change)),
  ]);
  return {
    changesHelper,
    needsAllOldTests: !isolated || movesExamples.includes(true),
    unsplitFiles: new Set(pathsWhere("isUnsplit")),
    plainSource: pathsWhere("isPlain"),
    removedSource: changes.filter((change) => !change.new && !crossed.has(change.path)).map(({ path }) => path),
  };
}

interface FileFacts {
  /** Any test that the runner finds in it has not been crossed. */
  isPlain: boolean;
  isUnsplit: boolean;
}

async function inspectFile({ reader, cells }: InspectRequest, change: Change, isCrossed: boolean): Promise<FileFacts> {
  const { path } = change;
  const rules = rulesFor(path)?.inlineTests;
  const texts = rules && (await textsOf(reader, change));
  const isPlain = !isCrossed && !rules?.reportedByUnit;
  if (!rules || !texts || !mayHoldTests(path, texts) || (!change.old && !isPlain)) return { isPlain, isUnsplit: false };
  // Where the old file as a whole stands beside the new source, nothing is left to separate.
  if (isCrossed && (await filesOf(reader, cells["new/old"]).id(path)) === change.old?.id)
    return { isPlain, isUnsplit: false };

  const outlines = await Promise.all([outlineOf(reader, path, texts.old), outlineOf(reader, path, texts.new)]);
  const hasOtherTests = outlines.some((outline) => outline?.hasOtherTests);
  return {
    isPlain: isPlain && (hasOtherTests || !outlines.some(holdsTests)),
    isUnsplit:
      isModified(change) &&
      ((isCrossed && hasOtherTests) || (await changesInseparableTests(reader, path, texts, rules.marker))),
  };
}

/** Neither side's run reports such a file, so a narrowed run would leave it out. */
async function holdsOnlyMovedExamples({ reader, cells }: InspectRequest, change: Change): Promise<boolean> {
  const { path } = change;
  if (!rulesFor(path)?.inlineTests?.standAlone) return false;
  const texts = await textsOf(reader, change);
  for (const text of [texts.old, texts.new]) if (holdsExamples(await outlineOf(reader, path, text))) return false;
  return holdsExamples(await outlineOf(reader, path, (await filesOf(reader, cells["new/old"]).text(path)) ?? ""));
}

function holdsTests(outline: Outline | undefined): boolean {
  return Boolean(outline?.blocks.length) || holdsExamples(outline);
}

function holdsExamples(outline: Outline | undefined): boolean {
  return outline?.docs.some(({ examples }) => examples.length > 0) ?? false;
}
