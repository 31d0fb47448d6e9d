import { absolutePath, matching, repositoryPath } from "../../ecosystems/tree-paths.ts";
import type { ListedFiles } from "../../git/reader.ts";
import { type Arg, assignmentIn, textsOf } from "../../shell/arg.ts";
import { Options } from "../../shell/options.ts";
import { MakeVariables, stemOf, wordsOf } from "./make-variables.ts";

interface Rule {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
}

export interface TargetRule {
  prerequisites: string[];
  lines: string[];
  isByPattern: boolean;
  /** For each line of the recipe, whether it starts with `-`. */
  ignoresErrors: boolean[];
  /** One of those has a variable or a continuation, so make may run another text than the one in `lines`. */
  ignoresUnforeseen: boolean;
}

const USUAL_NAMES = ["GNUmakefile", "makefile", "Makefile"];
const ASSIGNMENT = /^(?:(?:export|override|private)\s+)*([^\s:=?+!]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$/s;

/** The arguments of `make`. */
export function readMakeArguments(args: Arg[]): MakeArguments {
  const options = new Options(args, "-C --directory -f --file --makefile -I --include-dir -o -W");
  const words = options.operands.filter(({ text }) => !/^\d+$/.test(text));
  return {
    folder: options.value("-C --directory"),
    names: textsOf(options.values("-f --file --makefile")),
    // A variable with no value, as in `make $FLAGS test`, names no goal.
    goals: textsOf(words.filter((word) => !assignmentIn(word) && !word.unknown)),
    variables: words.map(assignmentIn).flatMap((each) => (each ? [[each[0], each[1].text]] : [])),
  };
}

export interface MakeArguments {
  folder: Arg | undefined;
  names: string[];
  goals: string[];
  variables: [name: string, value: string][];
}

/**
 * Enough of a Makefile to tell what a target may run. Every branch of a conditional is taken. `make -n` would be exact,
 * but it runs the patch's own code.
 */
export class Makefile {
  /** By path, the first file first. */
  readonly texts = new Map<string, string>();
  readonly #rules: Rule[] = [];
  readonly #variables: MakeVariables;

  private constructor(
    readonly folder: string,
    private readonly files: ListedFiles,
    variables: MakeArguments["variables"],
  ) {
    this.#variables = new MakeVariables([["MAKE", "make"], ["CURDIR", absolutePath(folder)], ...variables]);
  }

  static async read(folder: string, { names, variables }: MakeArguments, files: ListedFiles): Promise<Makefile> {
    const makefile = new Makefile(folder, files, variables);
    const present = await files.entries(folder);
    await makefile.#include(names.length > 0 ? names : USUAL_NAMES.filter((name) => present.has(name)).slice(0, 1));
    return makefile;
  }

  get defaultGoals(): string[] {
    const chosen = wordsOf(this.#variables.expand("$(.DEFAULT_GOAL)"));
    const usual = this.#rules.flatMap(({ targets }) => targets).filter((target) => !/^\.[^/]*$|%/.test(target));
    return chosen.length > 0 ? chosen : usual.slice(0, 1);
  }

  /** What a target needs first, and the shell lines that make it. */
  ruleFor(target: string, usesPatterns: boolean): TargetRule {
    const exact = this.#rules.filter(({ targets }) => targets.includes(target));
    const stemIn = ({ targets }: Rule): string | undefined =>
      targets.map((pattern) => stemOf(pattern, target)).find(Boolean);
    const hasRecipe = exact.some(({ recipe }) => recipe.length > 0);
    const rules = hasRecipe || !usesPatterns ? exact : [...this.#rules.filter(stemIn), ...exact];
    const prerequisites = rules.flatMap((rule) =>
      rule.prerequisites.map((each) => each.replace("%", () => stemIn(rule) ?? "")),
    );
    const all = prerequisites.join(" ");
    const stem = rules.map(stemIn).find(Boolean) ?? "";
    const automatic = new Map(
      Object.entries({ "@": target, "<": prerequisites[0] ?? "", "^": all, "?": all, "*": stem }),
    );
    const written = rules.flatMap(({ recipe }) => recipe);
    const ignoresError = (line: string): boolean => /^[\s@+]*-/.test(this.#variables.expand(line));
    const lines = written.map((line) => this.#variables.expand(line, automatic).replace(/^[ \t@+-]+/gm, ""));
    const sharesShell = this.#rules.some(({ targets }) => targets.includes(".ONESHELL"));
    return {
      prerequisites,
      lines: sharesShell ? [lines.join("\n")] : lines,
      isByPattern: rules.length > exact.length,
      ignoresErrors: written.map(ignoresError),
      ignoresUnforeseen: written.some((line) => ignoresError(line) && /\$|\S\s{2}/.test(line)),
    };
  }

  async #include(names: string[]): Promise<void> {
    for (const pattern of names.flatMap((name) => repositoryPath(this.folder, name) ?? [])) {
      for (const path of await matching(pattern, this.files)) {
        if (this.texts.has(path)) continue;
        const text = (await this.files.text(path)) ?? "";
        this.texts.set(path, text);
        await this.#parse(text);
      }
    }
  }

  async #parse(text: string): Promise<void> {
    const lines = text
      .replace(/\\\r?\n/g, " ")
      .split(/\r?\n/)
      .values();
    let rule: Rule | undefined;
    let conditionals = 0;
    for (const raw of lines) {
      const line = raw.replace(/(?<!\\)#.*/, "").trim();
      const [word = "", ...rest] = wordsOf(line);
      const [, name, operator = "", value = ""] = ASSIGNMENT.exec(line) ?? [];
      if (rule && raw.startsWith("\t")) rule.recipe.push(raw);
      else if (/^ifn?(?:eq|def)\b/.test(line)) conditionals++;
      else if (word === "endif") conditionals--;
      // Under a conditional a variable keeps each value that it may have.
      else if (name) this.#variables.assign(name, conditionals > 0 && operator !== "?=" ? "+=" : operator, value);
      else if (word === "define") this.#variables.assign(rest[0] ?? "", "=", definitionIn(lines));
      else if (/^[s-]?include$/.test(word)) await this.#include(wordsOf(this.#variables.expand(rest.join(" "))));
      else if (line !== "" && word !== "else") rule = this.#addRule(line);
    }
  }

  #addRule(line: string): Rule | undefined {
    const [head = "", ...recipe] = line.split(";");
    const [, name, value = ""] = /^[^:=]*:\s*(\w+)\s*[:?+]?=(.*)/.exec(line) ?? [];
    // A variable for one target alone.
    if (name) this.#variables.assign(name, "+=", value);
    // In `a.ok b.ok: %.ok: %.js` the pattern stands for the targets.
    const [targets, prerequisites] = this.#variables.expand(head).replace("|", " ").split(/::?/).slice(-2).map(wordsOf);
    if (name || !targets || !prerequisites) return undefined;
    this.#rules.push({ targets, prerequisites, recipe: recipe.length > 0 ? [recipe.join(";")] : [] });
    return this.#rules.at(-1);
  }
}

/** Takes the lines up to `endef`. */
function definitionIn(lines: Iterator<string, undefined>): string {
  const body: string[] = [];
  for (let { value } = lines.next(); value !== undefined && value.trim() !== "endef"; { value } = lines.next())
    body.push(value);
  return body.join("\n");
}
