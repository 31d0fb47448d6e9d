import type { ChangeFacts } from "../core/change-facts.ts";
import type { ObjectReader } from "../git/reader.ts";
import { filesOf } from "../git/reader.ts";
import type { GitOptions } from "../git/run.ts";
import type { Change } from "../git/trees.ts";
import { isFile } from "../git/trees.ts";
import { onlyLints } from "../runners/linters.ts";
import type { ResolvedCommand } from "../runners/resolve-command.ts";
import { mixesKnownTests } from "../runners/units.ts";
import type { Crossing } from "./cross.ts";
import { losesExample } from "./inline-tests/examples.ts";
import { setsSharedState } from "./shared-state.ts";
import { filesIncluding, lendsToOtherTests } from "./test-imports.ts";
import { testPaths } from "./test-paths.ts";

const MAY_MIX_TESTS = /\.(?:[cm]?[jt]sx?|py|rs|md|rst|txt)$/;
const SHARES_A_PROCESS = /\.(?:[cm]?[jt]sx?|py)$/;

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
  const unsplitFiles = new Set<string>();
  const plainSource: string[] = [];
  const crossed = new Set(testFiles);
  let setsState = false;
  for (const { path, old, new: now } of changes) {
    if (!isFile(now)) continue;
    const [before = "", after = ""] = MAY_MIX_TESTS.test(path)
      ? await Promise.all([old && reader.text(old.id), reader.text(now.id)])
      : [];
    if (losesExample(path, before, after)) {
      const withOldTests = (await filesOf(reader, cells["new/old"]).text(path)) ?? "";
      if (losesExample(path, before, withOldTests)) unsplitFiles.add(path);
    }
    if (crossed.has(path)) setsState ||= SHARES_A_PROCESS.test(path) && setsSharedState(before, after);
    else if (declared(path) !== false && !mixesKnownTests(path, after)) plainSource.push(path);
  }
  const pages = [...unsplitFiles].filter((path) => path.endsWith(".md"));
  for (const path of await filesIncluding(candidate, pages)) unsplitFiles.add(path);
  const removedSource = changes.filter((change) => !change.new && !crossed.has(change.path)).map(({ path }) => path);
  return {
    unsplitFiles,
    plainSource: onlyLints(resolved) ? [] : plainSource,
    changesHelper:
      cells["old/new"] !== cells["new/new"] && (setsState || (await lendsToOtherTests(candidate, testFiles))),
    runsDocTests: resolved.lines.some((line) => /doctest|--doc\b/.test(line)),
    removedSource,
  };
}
