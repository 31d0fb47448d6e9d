import { pathsOf } from "../ecosystems/tree-paths.ts";
import type { ListedFiles } from "../git/reader.ts";
import { Makefile, readMakeArguments, type TargetRule } from "../runners/resolve/makefile.ts";
import { plainArg } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";

const MOST_TARGETS = 500;
/** With these, a failure does not mean what it usually does, or no recipe runs. */
const CHANGES_MEANING = /^(?:--$|-[a-zA-Z]*[inqt]|--(?:ignore-errors|dry-run|just-print|question|touch))/;
/** A Makefile that hands its shell on, or changes how it is called, must keep its own. */
const USES_SHELL = /\$[({]SHELL[)}]|\.SHELLFLAGS|\.ONESHELL|\.IGNORE|\.POSIX|\bexport\s+SHELL\b/;

export interface Recipe extends TargetRule {
  target: string;
}

export interface MakeCall {
  folder: string;
  /** The Makefile that make finds by itself, where the call names none. */
  ownFile: string | undefined;
  /** In the order in which they would run. */
  recipes: Recipe[];
}

/** Undefined unless the call is one of make whose recipes can go through Dojo's shell. */
export async function recipesStartedBy(
  { name, args }: SimpleCommand,
  start: string,
  files: ListedFiles,
): Promise<MakeCall | undefined> {
  if (!/^g?make$/.test(name) || args.some(({ text }) => CHANGES_MEANING.test(text))) return undefined;
  const given = readMakeArguments(args);
  const [folder, ...others] = await pathsOf(given.folder ?? plainArg("."), start, files);
  if (folder === undefined || others.length > 0) return undefined;
  const makefile = await Makefile.read(folder, given, files);
  const [first] = makefile.texts;
  if (first === undefined || [...makefile.texts.values()].some((text) => USES_SHELL.test(text))) return undefined;

  const recipes: Recipe[] = [];
  const seen = new Set<string>();
  const visit = (target: string, usesPatterns: boolean): void => {
    if (seen.has(target) || seen.size >= MOST_TARGETS) return;
    seen.add(target);
    const rule = makefile.ruleFor(target, usesPatterns);
    for (const each of rule.prerequisites) visit(each, !rule.isByPattern);
    if (rule.lines.some((line) => line.trim() !== "")) recipes.push({ ...rule, target });
  };
  for (const goal of given.goals.length > 0 ? given.goals : makefile.defaultGoals) visit(goal, true);
  const ownFile = given.names.length > 0 ? undefined : first[0].replace(/^.*\//, "");
  return recipes.length > 0 ? { folder, ownFile, recipes } : undefined;
}
