import { cellKeys } from "../core/contest.ts";
import { fileOfTest, isAside, nameOfTest, WHOLE_COMMAND } from "../core/evidence.ts";
import { escapeRegExp } from "../core/words.ts";
import { losesExample } from "../crossing/inline-tests/examples.ts";
import { setsSharedState } from "../crossing/shared-state.ts";
import { filesIncluding, lendsToOtherTests } from "../crossing/test-imports.ts";
import { testPaths } from "../crossing/test-paths.ts";
import { filesOf } from "../git/reader.ts";
import { isFile } from "../git/trees.ts";
import { slotOptions } from "../reality/checkout.ts";
import { onlyLints } from "../runners/linters.ts";
import { SEPARATOR } from "../runners/probes/channel.ts";
import { mixesKnownTests } from "../runners/units.ts";
import type { TrialFacts } from "../verdict/trial-state.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { TrialSpec } from "./spec.ts";

const MAY_MIX_TESTS = /\.(?:[cm]?[jt]sx?|py|rs|md|rst|txt)$/;
const SHARES_A_PROCESS = /\.(?:[cm]?[jt]sx?|py)$/;

export async function gatherFacts(
  { question, diff, settings, resolved }: TrialSpec,
  { reader, objectStore }: Checkout,
  { realities }: RealityPair,
): Promise<TrialFacts> {
  const unsplitFiles = new Set<string>();
  const plainSource: string[] = [];
  const declared = testPaths(settings.tests);
  const { cells, testFiles } = question;
  const crossed = new Set(testFiles);
  let setsState = false;
  for (const { path, old, new: now } of diff.files) {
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
  const candidate = slotOptions(objectStore, realities.new.slot);
  const pages = [...unsplitFiles].filter((path) => path.endsWith(".md"));
  for (const path of await filesIncluding(candidate, pages)) unsplitFiles.add(path);
  const removedSource = diff.files.filter((change) => !change.new && !crossed.has(change.path)).map(({ path }) => path);
  return {
    ...question,
    cells: cellKeys(question),
    underFaults: question.chaos && !question.chaos.calm,
    unsplitFiles,
    plainSource: onlyLints(resolved) ? [] : plainSource,
    changesHelper:
      cells["old/new"] !== cells["new/new"] && (setsState || (await lendsToOtherTests(candidate, testFiles))),
    runsDocTests: resolved.lines.some((line) => /doctest|--doc\b/.test(line)),
    removedSource,
    isKnownFailing: knownFailing(settings.known_failing ?? []),
  };
}

/** A pattern matches a test's file, its name, the last part of its name, or "file > name". */
export function knownFailing(patterns: readonly string[]): (test: string) => boolean {
  const alternatives = patterns.map((pattern) =>
    pattern.replaceAll("::", SEPARATOR).split("*").map(escapeRegExp).join(".*"),
  );
  const matcher = new RegExp(`^(?:${alternatives.join("|")})$`);
  return (test) => {
    const [file, name] = [fileOfTest(test), nameOfTest(test)];
    if (patterns.length === 0 || test === WHOLE_COMMAND || isAside(file)) return false;
    return [file, name, name.split(SEPARATOR).at(-1) ?? "", file + SEPARATOR + name].some((text) => matcher.test(text));
  };
}
