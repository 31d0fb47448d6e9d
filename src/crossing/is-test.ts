import { rulesFor, TEST_RULES } from "../ecosystems/test-files.ts";
import type { SourceTree } from "../ecosystems/test-rules.ts";
import type { ObjectReader } from "../git/reader.ts";
import { type Change, isFile } from "../git/trees.ts";
import { namesCheck } from "../runners/resolve/programs.ts";
import type { ResolvedCommand } from "../runners/resolve-command.ts";
import { textsOf } from "./changed-file.ts";
import type { TestPaths } from "./test-paths.ts";

export interface TestEvidence {
  reader: ObjectReader;
  trees: Record<"old" | "new", SourceTree>;
  resolved: ResolvedCommand;
  testPaths: TestPaths;
}

/**
 * Whether a changed file is a test as a whole. To be one on either side is enough: source that is taken for a test
 * costs a `review`, while a test that is taken for source lets a bent test pass as a fix.
 */
export async function isTest(change: Change, { reader, trees, resolved, testPaths }: TestEvidence): Promise<boolean> {
  const { path } = change;
  const byPath = testPaths(path);
  if (byPath !== undefined) return byPath;
  if (resolved.scripts.has(path)) return true;
  if (resolved.programFiles.has(path) && (change.old === undefined || namesCheck(path))) return true;
  for (const side of ["old", "new"] as const) {
    if (isFile(change[side]) && (await rulesFor(path)?.isTestFile(path, trees[side]))) return true;
  }
  for (const { pages } of TEST_RULES) {
    if (pages?.name.test(path) && (await pages.changesTests(path, await textsOf(reader, change), trees.old)))
      return true;
  }
  return false;
}
