import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { folderOf, inFolder, isWithin, nameOf } from "../../core/paths.ts";
import { escapeRegExp } from "../../core/words.ts";
import type { Build, BuildFacts } from "../../ecosystems/builds.ts";
import { isTestRunner } from "../../runners/resolve/programs.ts";
import type { PreparedTrial } from "../context.ts";

// What a test's imports and a failure's log say of whether the tests load a build's output.

const MISSING =
  /Cannot find|Could not (?:find|resolve|locate)|(?:Failed|Unable) to (?:resolve|load)|ENOENT|No such file|No module named|cannot import name|No test files|not found/i;
/** A longer one is minified code. */
const LONGEST_LINE = 2000;
const USUAL_FOLDERS = ["dist", "build", "lib", "out"];

/** Where a build's output lies, or would if it had been made. */
export async function placesOf(build: Build, { trees }: BuildFacts): Promise<string[]> {
  const usual = build.name === undefined || build.command.new === undefined ? [] : USUAL_FOLDERS;
  const places = new Set([...build.outputs, ...(build.promised ?? [])]);
  for (const path of usual.map((name) => inFolder(build.folder, name)))
    if (!(await trees.new.id(path)) && !(await trees.old.id(path))) places.add(path);
  return [...places];
}

/** The lines of a failure's text which say that something is missing. */
export function linesOfMissing(text: string): string[] {
  return stripVTControlCharacters(text)
    .split("\n")
    .filter((line) => line.length < LONGEST_LINE && MISSING.test(line));
}

/** Whether one of those lines names one of a build's places. */
export function isMissedIn(
  lines: readonly string[],
  build: Build,
  places: readonly string[],
  trial: PreparedTrial,
): boolean {
  const { calls } = trial.spec.resolved;
  const folders = [trial.spec.inputs.folder, ...calls.filter(isTestRunner).map(({ folder }) => folder)];
  const own = escapeRegExp(build.name || "\0");
  const patterns = places.flatMap((path) => {
    const inner = escapeRegExp(posix.relative(`/${build.folder}`, `/${path}`));
    const near = folders.some((each) => isWithin(each, build.folder) || isWithin(build.folder, each));
    return [
      `\\b(?:${escapeRegExp(nameOf(build.folder || trial.context.checkout.repository.root))}|${own})/${inner}\\b`,
      `node_modules/${own}/${inner}\\b`,
      ...(near ? [`['"\\s](?:\\.\\.?/)*${inner}[/'"]`, `\\./${escapeRegExp(nameOf(path))}[/'"]`] : []),
      // Python names a module.
      ...(build.name === undefined ? [`['.]${escapeRegExp(nameOf(path))}'`] : []),
    ];
  });
  if (build.promised?.length) patterns.push(`['"]${own}['"/]`);
  const foreign = new RegExp(`\\S*(?:node_modules/(?!${own}/)|/lib/python|/usr/)\\S*`, "g");
  const mention = new RegExp(patterns.join("|") || "\0");
  return lines.some((line) => mention.test(line.replace(foreign, "")));
}

/** Whether a test file that is sure to run imports the output by its path. */
export async function isImportedByPath({ outputs }: Build, trial: PreparedTrial, facts: BuildFacts): Promise<boolean> {
  for (const file of trial.spec.resolved.programFiles) {
    const text = (await facts.trees.new.text(file)) ?? "";
    for (const [, target = ""] of text.matchAll(/^[^/*\n]*(?:from|require\(|import\(?)\s*["'](\.[^"']*)/gm))
      if (outputs.some((output) => isWithin(posix.join(folderOf(file), target), output))) return true;
  }
  return false;
}
