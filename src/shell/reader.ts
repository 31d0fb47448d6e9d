import {
  type Assignment,
  type Command,
  type For,
  type ParsedScript,
  parse,
  type Redirection,
  type Select,
  type Statement,
  type SyntaxNode,
  type Word,
} from "unbash";
import { nameOf } from "../core/paths.ts";
import { type Arg, argOf, joinArgs, plainArg, textsOf, unknownArg } from "./arg.ts";
import type { SimpleCommand } from "./command.ts";
import { type Context, deeper, subshell } from "./context.ts";
import { type Expansion, expandParts, expandValue, expandWord, substituteWithin } from "./expand.ts";
import { dropRuledOut, type Flow, readChain, readIf } from "./flow.ts";
import { type Inner, innerOf } from "./inner.ts";
import { LimitReached, ReadingBudget, TOO_DEEP, withinLimits } from "./limits.ts";
import { outputOf } from "./output.ts";

/** What a command prints, if that is known. */
type Output = Arg[] | undefined;

/** A longer loop, or one inside another, is read once with all its values together. */
const MOST_TURNS = 16;

/** Walks a line as a shell would, and lists the commands where a shell would start them. */
export class Reader {
  readonly commands: SimpleCommand[] = [];
  readonly #asTyped: boolean;
  readonly #budget = new ReadingBudget();
  readonly #functions = new Map<string, SyntaxNode>();
  readonly #uncalled = new Map<SyntaxNode, string>();

  readonly #flow: Flow = {
    read: (node, context) => this.#node(node, context),
    lastIndex: () => this.commands.length - 1,
    budget: this.#budget,
  };

  constructor(asTyped: boolean) {
    this.#asTyped = asTyped;
  }

  readWhole(line: string, context: Context): void {
    this.#script(parse(withinLimits(line)), context);
    // The shell may outlive the line, and call them later.
    for (const [body, name] of this.#uncalled) this.#call(name, body, [unknownArg("$1")], subshell(context));
  }

  #script(script: ParsedScript, context: Context): Output {
    const output = this.#sequence(script.commands, context);
    if (script.errors?.some(({ message }) => /nesting|depth/.test(message))) throw new LimitReached(TOO_DEEP);
    return output;
  }

  #sequence(nodes: readonly SyntaxNode[], context: Context): Output {
    const outputs = nodes.map((node) => this.#node(node, context));
    return outputs.length > 0 && outputs.every((output) => output !== undefined) ? outputs.flat() : undefined;
  }

  #node(node: SyntaxNode, context: Context): Output {
    this.#budget.spend(1);
    switch (node.type) {
      case "Command":
        return this.#command(node, context);
      case "Statement":
        return this.#statement(node, context);
      case "CompoundList":
        return this.#sequence(node.commands, context);
      case "BraceGroup":
        return this.#node(node.body, deeper(context));
      case "Subshell":
      case "Coproc":
        return this.#node(node.body, subshell(context));
      case "Redirected":
        return this.#node(node.command, this.#redirected(node.redirects, context));
      case "Pipeline":
        if (node.commands.length === 1) return this.#sequence(node.commands, context);
        return node.commands.reduce<Output>(
          (input, command) => this.#node(command, subshell(context, { input, concurrent: true })),
          context.input,
        );
      default:
        this.#control(node, context);
        return undefined;
    }
  }

  #statement({ command, background }: Statement, context: Context): Output {
    const output = this.#node(command, background ? subshell(context, { concurrent: true }) : context);
    if (command.type !== "AndOr") dropRuledOut(context.scope, this.commands.length - 1);
    return output;
  }

  #control(node: SyntaxNode, context: Context): void {
    switch (node.type) {
      case "AndOr":
        readChain(node, context, this.#flow);
        break;
      case "If":
        readIf(node, context, this.#flow);
        break;
      case "Elif":
        readChain({ commands: [node.clause, node.then], operators: ["&&"] }, context, this.#flow);
        break;
      case "While":
        this.#node(node.clause, deeper(context));
        this.#branches([node.body], context);
        break;
      case "Case":
        this.#substituteWithin(node.word, context);
        this.#branches(
          node.items.map(({ body }) => body),
          context,
        );
        break;
      case "For":
      case "Select":
        this.#loop(node, context);
        break;
      case "ArithmeticFor":
        this.#substituteWithin([node.initialize, node.test, node.update], context);
        this.#branches([node.body], context);
        break;
      case "Function":
        if (this.#asTyped) this.#node(node.body, context);
        else {
          this.#functions.set(node.name.value, node.body);
          this.#uncalled.set(node.body, node.name.value);
        }
        break;
      default:
        this.#substituteWithin(node, context);
    }
  }

  #branches(nodes: (SyntaxNode | undefined)[], context: Context): void {
    const branches = nodes.flatMap((node) => (node ? [{ node, inside: subshell(context) }] : []));
    for (const { node, inside } of branches) this.#node(node, inside);
    for (const { inside } of branches) context.scope.merge(inside.scope);
  }

  #loop({ name, wordlist, body }: For | Select, context: Context): void {
    const values = wordlist?.flatMap((word) => this.#words(word, context)) ?? context.scope.get("@") ?? [];
    const isUnrolled = !this.#asTyped && !context.inLoop && values.length > 0 && values.length <= MOST_TURNS;
    for (const turn of isUnrolled ? values.map((value) => [value]) : [values]) {
      context.scope.set(name.value, turn.length > 0 ? turn : [unknownArg(`$${name.value}`)]);
      this.#node(body, deeper(context, { inLoop: true }));
    }
  }

  #command(node: Command, outer: Context): Output {
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
      word.type === "Word" ? this.#words(word, outer) : this.#declared(word, outer),
    );
    const context = this.#redirected(node.redirects, outer);
    const assignments = { ...context.assignments };
    this.#budget.spend(Object.keys(assignments).length);
    for (const assignment of node.prefix.filter((each) => each.type === "Assignment")) {
      const values = this.#values(assignment, context);
      if (node.name) assignments[assignment.name] = textsOf(values).join(" ");
      else context.scope.set(assignment.name, values);
    }
    if (words.length > 0) return this.#run(words, { ...context, assignments });
    if (node.redirects.length > 0 && !this.#asTyped) this.#list("", [], context);
    return undefined;
  }

  #run([program, ...args]: Arg[], context: Context): Output {
    if (!program) return undefined;
    this.#budget.spend(1, textsOf(args).join(" ").length + 8 * args.flatMap(({ pieces }) => pieces).length);
    const body = context.wrappers.at(-1) === "command" ? undefined : this.#functions.get(program.text);
    if (body && !context.calling.includes(program.text)) return this.#call(program.text, body, args, context);

    const name = nameOf(program.text);
    const inner = innerOf(name, args, context.input);
    const isOpened = inner !== undefined && (!this.#asTyped || inner.launcher);
    if (!isOpened || (inner.listed && !this.#asTyped)) this.#list(program.text, args, context, body !== undefined);
    const output = isOpened ? this.#inner(name, inner, context) : undefined;
    if (isOpened && !inner.listed) return output;
    context.scope.follow(name, args, context.input, this.commands.length - 1);
    return outputOf(name, args, context.input, context.scope);
  }

  #inner(name: string, inner: Inner, outer: Context): Output {
    const scope = inner.builtIn ? outer.scope : outer.scope.fork();
    const context = deeper(outer, {
      scope,
      wrappers: [...outer.wrappers, name],
      assignments: { ...outer.assignments },
      remote: outer.remote || inner.remote === true,
      input: inner.usesInput ? undefined : outer.input,
    });
    for (const [variable, value] of inner.assignments ?? []) context.assignments[variable] = value.text;
    if (inner.remote) scope.folder = undefined;
    scope.stopsOnError = inner.stopsOnError ?? scope.stopsOnError;
    if (inner.folder) scope.enter(inner.folder);
    if (!inner.script) return Array.from(inner.commands ?? [], (words) => this.#run(words, context)).at(-1);

    for (const [variable, value] of Object.entries(context.assignments)) scope.set(variable, [plainArg(value)]);
    if (inner.parameters) scope.setParameters(inner.parameters);
    // Text cannot carry a search, so what `find` puts into a script gets there by a variable.
    const text = inner.script.pieces.map((piece) => {
      if (piece.kind !== "found") return piece.text;
      scope.set("FOUND_PATH", [argOf([piece])]);
      return `\${FOUND_PATH}`;
    });
    this.#budget.spend(1, inner.script.text.length);
    return this.#script(parse(withinLimits(text.join(""))), context);
  }

  #call(name: string, body: SyntaxNode, args: Arg[], context: Context): Output {
    this.#uncalled.delete(body);
    const outerParameters = context.scope.get("@");
    context.scope.setParameters(args);
    const output = this.#node(body, deeper(context, { calling: [...context.calling, name] }));
    context.scope.set("@", outerParameters);
    return output;
  }

  #list(program: string, args: Arg[], context: Context, recursive = false): void {
    const { assignments, redirects, wrappers, remote, concurrent, scope } = context;
    const input = context.input && textsOf(context.input).join("\n");
    this.#budget.spend(redirects.length, input?.length);
    const { folder, fallbacks, facts } = scope;
    const circumstances = { assignments, redirects, wrappers, remote, concurrent, recursive, fallbacks, facts };
    this.commands.push({ program, name: nameOf(program), args, folder, input, ...circumstances });
  }

  #redirected(redirections: readonly Redirection[], outer: Context): Context {
    if (this.#asTyped || redirections.length === 0) return outer;
    const context = { ...outer, redirects: [...outer.redirects] };
    for (const redirection of redirections) {
      if (redirection.type === "HereDoc") {
        const { parts, text } = redirection.body;
        context.input = parts ? expandParts(parts, this.#expansion(outer), true) : [plainArg(text)];
        continue;
      }
      const { operator } = redirection;
      const targets = redirection.target ? expandValue(redirection.target, this.#expansion(outer)) : [];
      if (operator === "<<<" || operator === "<") context.input = operator === "<" ? undefined : targets;
      for (const target of operator === "<<<" ? [] : targets) {
        if (!operator.endsWith("&") || !/^(?:\d+|-)$/.test(target.text)) context.redirects.push({ operator, target });
      }
    }
    return context;
  }

  #words(word: Word, context: Context): Arg[] {
    if (this.#asTyped) return [plainArg(word.value)];
    // An unquoted expansion that comes to nothing leaves no word.
    return expandWord(word, this.#expansion(context)).filter(({ text }) => text !== "" || /["']/.test(word.text));
  }

  /** The `A=1` of `export A=1`. */
  #declared(assignment: Assignment, context: Context): Arg[] {
    const values = this.#values(assignment, context);
    context.scope.set(assignment.name, values);
    return values.slice(0, 1).map((value) => joinArgs([plainArg(`${assignment.name}=`), value]));
  }

  #values({ name, value, append }: Assignment, context: Context): Arg[] {
    if (this.#asTyped) return [];
    const before = append ? (context.scope.get(name) ?? []) : [];
    if (value.type === "ArrayValue")
      return [...before, ...value.elements.flatMap((word) => this.#words(word, context))];
    return expandValue(value, this.#expansion(context)).map((each) => joinArgs([...before.slice(0, 1), each]));
  }

  #substituteWithin(node: unknown, context: Context): void {
    if (!this.#asTyped) substituteWithin(node, this.#expansion(context));
  }

  #expansion(context: Context): Expansion {
    const substitute = (script: ParsedScript): Output =>
      this.#script(script, subshell(context, { redirects: [], assignments: {} }));
    return { scope: context.scope, budget: this.#budget, substitute };
  }
}
