import { type Command, type CommandNode, type Pipeline, type PipelineNode, parse, type Statement } from "unbash";
import { repositoryPath } from "../ecosystems/tree-paths.ts";
import { markPipe, markStep } from "./marks.ts";
import { consumersOf } from "./pipes.ts";
import { ARGUMENTS, type Step, type Traits } from "./step.ts";

/** These act on the shell itself. */
const SHELL_STATE =
  /^(?:\.|source|eval|export|unset|readonly|local|declare|typeset|alias|trap|ulimit|umask|wait|read|shift|hash|exit|cd|pushd|popd)$/;
/** A line that reads exit codes, changes how the shell treats them, or defines its own commands stays in one piece. */
const INDIVISIBLE = /\$\{?(?:\?|PIPESTATUS)|<<|(?:^|[\s;&|({])(?:set|exec|function|shopt)\s|\(\s*\)/;

/** Where a part of a line stands. */
export interface Position {
  folder: string;
  isLast: boolean;
  isOptional: boolean;
}

/** What a line's marker asks of the planner. */
export interface StepMaker {
  /** Whether a step so far runs tests. */
  hasTests(): boolean;
  classify(text: string, position: Position): Promise<Traits>;
  add(text: string, position: Position, traits: Traits): Step;
  /** For a call that starts package scripts or Make rules: its step, and the text that lets Dojo into them. */
  descend(node: Command, text: string, position: Position): Promise<[Step, string] | undefined>;
}

/** Splits one shell line into steps, and gives the same line with a mark around each. */
export class LineMarker {
  readonly steps: Step[] = [];
  #folder: string;

  constructor(
    private readonly line: string,
    folder: string,
    private readonly maker: StepMaker,
    private readonly takesArguments: boolean,
  ) {
    this.#folder = folder;
  }

  /** Undefined for a line that does not parse, which its own shell should report. */
  async mark(isOptional = false): Promise<string | undefined> {
    const { commands, errors = [] } = parse(this.line);
    if (errors.length > 0 || commands.length === 0 || this.line.includes(ARGUMENTS)) return undefined;
    const whole = { pos: 0, end: this.line.length };
    const position = { isLast: true, isOptional };
    return INDIVISIBLE.test(this.line) ? this.#leaf(whole, position) : this.#statements(whole, commands, position);
  }

  /** Only the last statement gives the exit code. */
  #statements(span: Span, statements: readonly Statement[], outer: Where): Promise<string> {
    return this.#replaceEach(span, statements, async (statement, isLast) => {
      const where = { isLast: isLast && outer.isLast, isOptional: outer.isOptional || !isLast };
      const { command, background } = statement;
      if (background) {
        const span = { pos: statement.pos, end: this.line.indexOf("&", command.end) + 1 };
        return [span, `${await this.#inShell(span, { ...where, isOptional: true })}${isLast ? "" : ";"}`];
      }
      if (command.type !== "AndOr") return [command, await this.#element(command, where)];
      if (command.operators.includes("||")) return [command, await this.#inShell(command, where)];
      const marked = await this.#replaceEach(command, command.commands, async (node, isFinal) => [
        node,
        await this.#element(node, { ...where, isLast: where.isLast && isFinal }),
      ]);
      return [command, marked];
    });
  }

  async #element(node: PipelineNode, where: Where): Promise<string> {
    if (node.type === "Pipeline") return this.#pipeline(node, where);
    if (node.type === "Command") return this.#command(node, where);
    // A group may join its two streams. One that writes to a file stays whole, since a later step may read that.
    const joinsStreams =
      node.type === "Redirected" && /^\s*2>&1$/.test(this.#text({ pos: node.command.end, end: node.end }));
    const group = joinsStreams ? node.command : node;
    if (group.type !== "Subshell" && group.type !== "BraceGroup") return this.#inShell(node, where);
    const folder = this.#folder;
    const marked = await this.#statements(node, group.body.commands, where);
    if (group.type === "Subshell") this.#folder = folder;
    return marked;
  }

  async #command(node: Command, where: Where): Promise<string> {
    const [text, name] = [this.#text(node), node.name?.value];
    // Their whole effect is in the folder and the environment, which are saved for the steps that need them.
    if ((name === "cd" || name === "export") && !/[$`]/.test(text)) {
      const target = name === "cd" ? node.args.at(-1)?.value : undefined;
      if (typeof target === "string") this.#folder = repositoryPath(this.#folder, target) ?? this.#folder;
      return text;
    }
    if (name === undefined || SHELL_STATE.test(name)) return this.#inShell(node, where);
    const call = where.isOptional ? undefined : await this.maker.descend(node, text, this.#position(where));
    if (call === undefined) return this.#leaf(node, where);
    return this.#mark(call[0], node, call[1]);
  }

  async #pipeline(node: Pipeline, where: Where): Promise<string> {
    const [first, second] = node.commands as [CommandNode, CommandNode?];
    if (second === undefined || node.prefixes.some(({ type }) => type === "Negation")) return this.#leaf(node, where);
    const { role, writesFiles } = consumersOf(node);
    const { kind, isMinor, isRunner } = await this.maker.classify(this.#text(first), this.#position(where));
    const isSubject = kind !== "other" || (where.isLast && !isMinor && !this.maker.hasTests());
    // `./check.sh | grep "bad input"` may expect its script to fail. Nobody expects that of a test runner.
    if (!isSubject || (role !== "shows" && !isRunner) || node.prefixes.length > 0) return this.#leaf(node, where);
    const from = this.steps.length;
    const marked = await this.#element(first, where);
    if (role === "judges" || (writesFiles && !where.isLast))
      for (const step of this.steps.slice(from)) step.isStateful = true;
    const rest = this.#text({ pos: second.pos, end: node.end }) + (this.#isAtEnd(node) ? ARGUMENTS : "");
    return markPipe(node.pos, marked, node.operators[0] ?? "|", rest, role === "judges");
  }

  async #leaf(span: Span, where: Where): Promise<string> {
    const [text, position] = [this.#text(span), this.#position(where)];
    return this.#mark(this.maker.add(text, position, await this.maker.classify(text, position)), span, text);
  }

  /** What follows it may depend on its variables or its jobs, so it is never skipped. */
  async #inShell(span: Span, where: Where): Promise<string> {
    const [text, position] = [this.#text(span), this.#position(where)];
    const traits = await this.maker.classify(text, position);
    // A subshell cannot wait for the jobs of the shell around it.
    const isAlone = where.isLast && !/&$|\bwait\b/.test(text);
    const own: Traits = traits.kind === "test" ? traits : { kind: "other", isMinor: true };
    const step = this.maker.add(text, position, isAlone ? traits : { ...own, isStateful: true });
    return this.#mark(step, span, text, !isAlone);
  }

  #mark(step: Step, span: Span, text: string, inShell = false): string {
    step.followsAnyway =
      this.steps.some(({ kind, isOptional }) => kind === "test" && isOptional) &&
      /[;\n]\s*$/.test(this.line.slice(0, span.pos));
    this.steps.push(step);
    step.takesArguments = this.#isAtEnd(span);
    return markStep(step, step.takesArguments ? text + ARGUMENTS : text, inShell);
  }

  #isAtEnd({ end }: Span): boolean {
    return this.takesArguments && this.line.slice(end).trim() === "";
  }

  async #replaceEach<Item>(
    { pos, end }: Span,
    items: readonly Item[],
    replace: (item: Item, isLast: boolean) => Promise<[Span, string]>,
  ): Promise<string> {
    let [text, at] = ["", pos];
    for (const item of items) {
      const [span, marked] = await replace(item, item === items.at(-1));
      text += this.line.slice(at, span.pos) + marked;
      at = span.end;
    }
    return text + this.line.slice(at, end);
  }

  #position(where: Where): Position {
    return { ...where, folder: this.#folder };
  }

  #text({ pos, end }: Span): string {
    return this.line.slice(pos, end);
  }
}

type Where = Omit<Position, "folder">;

interface Span {
  pos: number;
  end: number;
}
