import { cellKeys } from "../../core/contest.ts";
import { fileOfTest, isAside, nameOfTest, WHOLE_COMMAND } from "../../core/evidence.ts";
import { escapeRegExp } from "../../core/words.ts";
import type { ObjectReader } from "../../git/reader.ts";
import { isFile } from "../../git/trees.ts";
import { SEPARATOR } from "../../runners/probes/channel.ts";
import { testPaths } from "../../runners/test-paths.ts";
import { docTestsDiffer, mixesKnownTests } from "../../runners/units.ts";
import type { Terms } from "../../trial/inquiry.ts";
import type { Case } from "./case.ts";

const CODE = /\.(?:[cm]?[jt]sx?|coffee|py|rs)$/;

export async function termsOf({ question, diff, settings, anatomy }: Case, reader: ObjectReader): Promise<Terms> {
  const unsplitFiles = new Set<string>();
  const plainSource: string[] = [];
  const declared = testPaths(settings.tests);
  for (const { path, old, new: now } of diff.files) {
    if (!CODE.test(path) || !isFile(now)) continue;
    const [before = "", after = ""] = await Promise.all([old && reader.text(old.id), reader.text(now.id)]);
    if (docTestsDiffer(path, before, after)) unsplitFiles.add(path);
    if (!question.testFiles.includes(path) && declared(path) !== false && !mixesKnownTests(path, after))
      plainSource.push(path);
  }
  const removedSource = diff.files
    .filter((change) => !change.new && !question.testFiles.includes(change.path))
    .map(({ path }) => path);
  return {
    ...question,
    cells: cellKeys(question),
    underFaults: question.chaos && !question.chaos.calm,
    unsplitFiles,
    plainSource,
    runsDocTests: anatomy.lines.some((line) => /doctest|--doc\b/.test(line)),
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
