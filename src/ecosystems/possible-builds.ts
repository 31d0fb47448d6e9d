import { isWithin, nameOf } from "../core/paths.ts";
import { mentions } from "../core/words.ts";
import type { Build, BuildFacts } from "./builds.ts";

const CODE = /\.(?:[cm]?js|css|html|wasm|go)$/;
/** Such code is ignored because a person writes it. */
const SETTINGS = /config|settings|local|secret|env/i;
/** Objects, programs and build folders, which the tests' own target brings up to date. */
const MADE_ON_THE_WAY = /\.(?:[oad]|so)$|(?:^|\/)[^./]+$/;
const REPORTS = /^(?:coverage|htmlcov|reports?|docs?|tmp|temp|logs?)$/;

/** A project's build, and the text of its scripts or its Makefile. */
export type Recipe = Pick<Build, "folder" | "command" | "sources"> & { text: string };

/**
 * Ignored paths that look like no usual output, but that a project's build may write: those that it names, and code.
 * They are left in place, and the build runs only if the tests read one.
 */
export function possibleBuilds(facts: BuildFacts, recipes: readonly Recipe[], taken: Set<string>): Build[] {
  const innermostFirst = recipes.toSorted((a, b) => b.folder.length - a.folder.length);
  return innermostFirst.flatMap(({ folder, command, sources, text }) => {
    if (sources.length === 0 || command.old === undefined || command.new === undefined) return [];
    const isCode = (file: string): boolean => CODE.test(file) && !SETTINGS.test(nameOf(file));
    const outputs = facts.ignored.filter(
      (path) =>
        !taken.has(path) &&
        isWithin(path, folder) &&
        !nameOf(path).startsWith(".") &&
        !REPORTS.test(nameOf(path)) &&
        ((mentions(text, nameOf(path)) && !MADE_ON_THE_WAY.test(path)) || facts.filesIn(path).some(isCode)),
    );
    for (const path of outputs) taken.add(path);
    return outputs.length === 0 ? [] : [{ folder, command, outputs, sources, isIncremental: true, isGuess: true }];
  });
}
