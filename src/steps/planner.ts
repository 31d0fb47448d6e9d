import type { Command } from "unbash";
import { isCheck } from "../core/steps.ts";
import type { ListedFiles } from "../git/reader.ts";
import { readAsTyped } from "../shell/read.ts";
import { classify } from "./classify.ts";
import { LineMarker, type Position, type StepMaker } from "./line-marker.ts";
import { type MakeCall, type Recipe, recipesStartedBy } from "./make-rules.ts";
import { markStep, throughMakeShell, throughScriptShell } from "./marks.ts";
import { type Script, scriptsStartedBy } from "./package-scripts.ts";
import { ARGUMENTS, kindOf, leavesOf, type MarkedLine, type Step, type Traits } from "./step.ts";

/** Any other wrapper, such as `c8` or `xvfb-run`, does something around all that it starts. */
const ONLY_LAUNCHES = /^(?:env|cross-env|npx|pnpm|yarn|npm)$/;
const MOST_STEPS = 2000;
const LONGEST_NAME = 80;

/** Finds the steps of a line, and of the package scripts and Make rules that it starts. */
export class Planner {
  readonly steps: Step[] = [];
  readonly scripts: MarkedLine[] = [];
  readonly recipes: MarkedLine[] = [];
  /** Some script runs in more than one package. */
  repeatsScript = false;
  readonly #byScript = new Map<string, { folder: string; steps: Step[] }>();

  constructor(
    private readonly files: ListedFiles,
    /** The user's settings name a shell for package scripts. */
    private readonly hasOwnScriptShell: boolean,
  ) {}

  /** `owner` is the script or the target that holds the line. */
  async mark(
    line: string,
    { owner, folder, isOptional, isLast }: Position & { owner?: string },
    takesArguments = false,
  ): Promise<{ marked: string | undefined; steps: Step[] }> {
    const maker: StepMaker = {
      hasTests: () => this.steps.some(({ kind }) => kind === "test"),
      classify: (text, at) => classify(text, { ...at, owner, isLast: at.isLast && isLast }, this.files),
      add: (text, at, traits) =>
        this.#add(text, { ...traits, isOptional: at.isOptional, isTyped: owner === undefined }),
      descend: (node, text, at) => this.#descend(node, text, at, owner === undefined),
    };
    const marker = new LineMarker(line, folder, maker, takesArguments);
    return { marked: await marker.mark(isOptional), steps: marker.steps };
  }

  #add(text: string, traits: Traits & Pick<Step, "isOptional" | "isTyped">): Step {
    const step = { ...traits, id: this.steps.length, text, name: shortened(text) };
    this.steps.push(step);
    return step;
  }

  async #descend(node: Command, text: string, at: Position, isTyped: boolean): Promise<[Step, string] | undefined> {
    const [command, ...others] = readAsTyped(text);
    if (!command || others.length > 0 || this.steps.length > MOST_STEPS) return undefined;
    if (!command.wrappers.every((name) => ONLY_LAUNCHES.test(name))) return undefined;
    const scripts = this.hasOwnScriptShell ? [] : await scriptsStartedBy(command, at.folder, this.files);
    const make = await recipesStartedBy(command, at.folder, this.files);
    if (scripts.length === 0 && make === undefined) return undefined;

    // A later step may read the file that takes its output.
    const isStateful = !at.isLast && /[<>](?![&>]|\s*\/dev\/null)/.test(text) && node.redirects.length > 0;
    const step = this.#add(text, { kind: "other", isStateful, isOptional: false, isTyped });
    const inner = new Set<Step>();
    step.inner = inner;
    const started = make ? await this.#markRecipes(make) : [];
    for (const script of scripts) started.push(...(await this.#markScript(script)));
    for (const each of started.flatMap((one) => [one, ...(one.inner ?? [])])) inner.add(each);
    step.kind = kindOf(step);
    return [step, make ? throughMakeShell(text, make.ownFile) : throughScriptShell(text)];
  }

  async #markScript({ folder, name, body }: Script): Promise<Step[]> {
    const key = JSON.stringify([name, body]);
    const known = this.#byScript.get(key);
    this.repeatsScript ||= known !== undefined && known.folder !== folder;
    if (known !== undefined) return known.steps;
    const entry = { folder, steps: [] as Step[] };
    this.#byScript.set(key, entry);
    const { marked, steps } = await this.mark(body, { owner: name, folder, isOptional: false, isLast: true }, true);
    if (marked !== undefined) this.scripts.push({ owner: name, original: body, marked });
    entry.steps = nameAfter(name, steps);
    return entry.steps;
  }

  async #markRecipes({ folder, recipes }: MakeCall): Promise<Step[]> {
    const steps: Step[] = [];
    for (const recipe of recipes) steps.push(...(await this.#markRecipe(recipe, folder)));
    // Dojo reads a Makefile only roughly. Make itself decides what the failure of an unforeseen line means.
    return [...steps, this.#anyLineOf(undefined, "make", { kind: "other", isMinor: true }, true)];
  }

  async #markRecipe(
    { target: owner, lines, ignoresErrors, ignoresUnforeseen }: Recipe,
    folder: string,
  ): Promise<Step[]> {
    const [whole, isOptional] = [lines.join("\n"), ignoresErrors.includes(true)];
    const traits = await classify(whole, { folder, owner, isLast: true }, this.files);
    if (/[./]/.test(owner) ? traits.kind !== "test" || /\s-[co]\s/.test(whole) : whole.includes(`-o ${owner} `))
      return [this.#anyLineOf(owner, "build", { kind: "build" }, isOptional)];
    const steps: Step[] = [];
    for (const [at, line] of (traits.kind === "test" || isCheck(traits.kind) ? lines : []).entries()) {
      const found = await this.mark(line, {
        owner,
        folder,
        isOptional: ignoresErrors[at] ?? false,
        isLast: at === lines.length - 1,
      });
      if (found.marked !== undefined) this.recipes.push({ owner, original: line, marked: found.marked });
      steps.push(...found.steps);
    }
    const rest = this.#anyLineOf(owner, owner, traits, steps.length > 0 ? ignoresUnforeseen : isOptional);
    rest.isSpare = steps.length > 0;
    return [...nameAfter(owner, steps), rest];
  }

  /** A step for the lines of a target, or of any, whose text is known only as make runs them. */
  #anyLineOf(owner: string | undefined, name: string, traits: Traits, isOptional: boolean): Step {
    const step = this.#add("", { ...traits, isOptional, isTyped: false });
    Object.assign(step, { name, takesArguments: true, isSpare: owner === undefined });
    this.recipes.push({ owner, original: "", marked: markStep(step, ARGUMENTS) });
    return step;
  }
}

/** The only step of a script takes its name. Several go by their text, and by the script's too if it runs no test. */
function nameAfter(owner: string, steps: Step[]): Step[] {
  const leaves = leavesOf(steps);
  const major = steps.filter(({ isMinor }) => !isMinor);
  const runsTests = steps.flatMap((step) => [step, ...(step.inner ?? [])]).some(({ kind }) => kind === "test");
  for (const step of leaves) {
    // A build or a check that is all housekeeping is still worth a mention.
    if (major.length === 0 && step.isGuess) Object.assign(step, { name: owner, isMinor: false });
    else if (steps.length === 1 || (major.length === 1 && major[0] === step)) step.name = owner;
    else if (!runsTests) step.name = shortened(`${owner}: ${step.text}`);
  }
  return steps;
}

function shortened(text: string): string {
  const line = text
    .replace(/\s+\d?>&\d/g, "")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > LONGEST_NAME ? `${line.slice(0, LONGEST_NAME - 3)}...` : line;
}
