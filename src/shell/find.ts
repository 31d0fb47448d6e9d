import { nameOf } from "../core/paths.ts";
import { type Arg, argOf, plainArg, type Search, type Test } from "./arg.ts";
import { matchesGlob } from "./glob.ts";
import { LimitReached } from "./limits.ts";

export interface FindAction {
  /** Such as `-delete` or `-exec`. A `find` with no action has `-print`. */
  name: string;
  command: Arg[];
  /** One word for each root, standing for the paths found there. */
  found: Arg[];
}

/** Each action is paired with each root and each test, so a longer `find` is not read. */
const MOST_WORDS = 500;
const RUNS = /^-(?:exec|ok)(?:dir)?$/;
const PRINTS_OR_DELETES = /^-(?:print[0f]?|delete)$/;
/** BSD's -depth takes a number, which is then passed over as an extra word. */
const TAKES_NO_VALUE =
  /^-(?:a|and|depth|d|xdev|mount|follow|prune|empty|ls|true|false|no\w+|\w+able|daystart|quit|warn|ignore_\w+)$/;
const PICKS_NOTHING =
  /^-(?:a|and|depth|d|xdev|mount|follow|prune|true|ls|x?type|m..depth|noleaf|writable|regextype|daystart|\w*warn|\w+_race)$/;
const ALWAYS: Test = { name: "-true", value: "", negated: false };

export function actionsOfFind(args: readonly Arg[]): FindAction[] {
  if (args.length > MOST_WORDS) throw new LimitReached(`gives find more than ${MOST_WORDS} arguments`);
  const start = args.findIndex(({ text }, at) => !/^-(?:[HLPEXxsdfD-]|O\d)$/.test(text) && args[at - 1]?.text !== "-D");
  const words = start < 0 ? [] : args.slice(start);
  const end = words.findIndex(({ text }) => /^[-(!]/.test(text));
  const named = end < 0 ? words : words.slice(0, end);
  const roots = named.length > 0 ? named : [plainArg(".")];
  const depthAt = words.findIndex(({ text }) => text === "-maxdepth");
  const mostDepth = (depthAt < 0 ? 0 : Number(words[depthAt + 1]?.text)) || Number.POSITIVE_INFINITY;

  return branchesOf(words.slice(named.length)).map(({ name, command, groups }) => {
    const picks = groups.flat().some((test) => !test.negated && !PICKS_NOTHING.test(test.name) && test.value !== "*");
    const found = roots.map((root) => foundBy({ root, groups, mostDepth, narrowed: picks }));
    return { name, command, found };
  });
}

/**
 * Each action with the tests that lead to it. Tests in parentheses are read as alternatives, which may find more than
 * `find` does, but never less.
 */
function branchesOf(words: Arg[]): { name: string; command: Arg[]; groups: Test[][] }[] {
  const branches: ReturnType<typeof branchesOf> = [];
  const alternatives: Test[][][] = [];
  let groups: Test[][] = [];
  let [open, negated, groupNegated] = [0, false, false];
  for (let at = 0; at < words.length; at++) {
    const name = words[at]?.text ?? "";
    if (name === "!" || name === "-not") negated = true;
    else if (name === "(") {
      if (open++ === 0) [groups, groupNegated] = [[...groups, []], negated];
      else if (negated || groupNegated) groups.at(-1)?.push(ALWAYS);
      negated = false;
    } else if (name === ")") open--;
    else if (name === "-o" || name === "-or" || name === ",") {
      if (open === 0) alternatives.push(groups);
      // Each side of a negated -o must fail.
      groups = open === 0 ? [] : open === 1 && groupNegated ? [...groups, []] : groups;
    } else if (PRINTS_OR_DELETES.test(name)) branches.push({ name, command: [], groups });
    else if (RUNS.test(name)) {
      const start = at + 1;
      while (at < words.length && !/^[;+]$/.test(words[at]?.text ?? "")) at++;
      branches.push({ name, command: words.slice(start, at), groups });
      // A command that is not the last one, such as grep -q, is a test for those after it.
      groups = [...groups, [{ name, value: "", negated: false }]];
    } else if (name.startsWith("-")) {
      const test = { name, value: TAKES_NO_VALUE.test(name) ? "" : (words[++at]?.text ?? ""), negated };
      if (open > 0) groups.at(-1)?.push({ ...test, negated: negated !== groupNegated });
      else groups = [...groups, [test]];
      negated = false;
    }
  }
  if (branches.length > 0) return branches;
  return [...alternatives, groups].map((each) => ({ name: "-print", command: [], groups: each }));
}

export function searchIn({ pieces: [first, second] }: Arg): Search | undefined {
  return first?.kind === "found" && !second ? first.search : undefined;
}

/** What is left of a search's paths after a filter, which keeps only those that match one of `globs`, if any are given. */
export function narrowed(found: Arg, globs: string[]): Arg {
  const search = searchIn(found);
  if (!search) return found;
  const groups = [...search.groups, globs.map((value) => ({ name: "-path", value, negated: false }))];
  return foundBy({ ...search, groups, narrowed: true });
}

export function foundBy(search: Search): Arg {
  return argOf([{ kind: "found", text: "{}", search }]);
}

/** Whether a search may yield something that is not empty, given by the names that lead to it from the root. */
export function mayFind({ root, groups, mostDepth }: Search, names: string[], isFolder: boolean): boolean {
  const path = [root.text.replace(/\/$/, ""), ...names].join("/");
  const passes = (test: Test): boolean => outcomeOf(test, path, isFolder) !== test.negated;
  return names.length <= mostDepth && groups.every((group) => group.length === 0 || group.some(passes));
}

function outcomeOf({ name, value }: Test, path: string, isFolder: boolean): boolean | undefined {
  if (name === "-empty") return false;
  if (name === "-type") return value.includes(isFolder ? "d" : "f");
  if (!/^-i?(?:name|path|wholename)$/.test(name)) return undefined;
  const subject = /^-i?name$/.test(name) ? nameOf(path) : path;
  return name.startsWith("-i") ? matchesGlob(value.toLowerCase(), subject.toLowerCase()) : matchesGlob(value, subject);
}
