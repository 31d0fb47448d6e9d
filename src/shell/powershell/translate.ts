import { nameOf } from "../../core/paths.ts";
import { MOST_CHARACTERS } from "../limits.ts";
import { quote } from "../quote.ts";
import { type Argument, translateCmdlet } from "./cmdlets.ts";
import { type Part, type Token, tokensOf } from "./tokens.ts";

const UNKNOWN = '"$(:)"';
const SHELL_VARIABLES = new Map([
  ["home", "HOME"],
  ["env:userprofile", "HOME"],
  ["pwd", "PWD"],
]);

/** How a word is written: as a program gets it, as a cmdlet's path, or as a path with no wildcard. */
type Use = "word" | "path" | "literal";

/**
 * A POSIX line that starts the same programs, and does to files what the common cmdlets would. It is for reading, and
 * is never run.
 */
export function fromPowerShell(line: string): string {
  return line.length > MOST_CHARACTERS ? line : new Translator().script(tokensOf(line));
}

class Translator {
  readonly #assigned = new Set<string>();
  readonly #scripts = new Map<Token[], string>();

  script(tokens: Token[]): string {
    // A line break after an operator, or before a block or `else`, does not end a statement.
    const joined = tokens.filter((token, at) => {
      const [before, after] = [tokens[at - 1], tokens[at + 1]];
      const goesOn = isOperator(before, /^(?:&&|\|\|?|,|=)$/) || after?.kind === "block" || textOf(after) === "else";
      return !(isOperator(token, /\n/) && goesOn);
    });
    const statements = split(joined, /^[;\n]$/).filter((each) => each.length > 0);
    return statements.map((each) => this.#statement(each)).join("; ") || ":";
  }

  #statement(tokens: Token[]): string {
    const [first, second, ...rest] = tokens;
    const [variable] = first?.kind === "word" ? first.parts : [];
    if (variable?.kind === "variable" && isOperator(second, /=/)) return this.#assignment(variable.text, rest);
    if (/^(?:if|elseif)$/.test(textOf(first)) && second?.kind === "group" && rest[0]?.kind === "block") {
      const others = rest.slice(textOf(rest[1]) === "else" ? 2 : 1);
      const [test, body] = [this.script(second.tokens), this.script(rest[0].tokens)];
      return `if ${test}; then ${body}; else ${others.length > 0 ? this.#statement(others) : ":"}; fi`;
    }
    if (/^(?:-not|!)$/.test(textOf(first)) && second?.kind === "group" && rest.length === 0)
      return `! { ${this.script(second.tokens)}; }`;
    const operators = tokens.filter((token) => isOperator(token, /^(?:&&|\|\|?)$/)).map(textOf);
    return split(tokens, /^(?:&&|\|\|?)$/)
      .flatMap((command, at) => [
        ...operators.slice(Math.max(0, at - 1), at),
        this.#command(command, operators[at - 1] === "|"),
      ])
      .join(" ");
  }

  #assignment(name: string, value: Token[]): string {
    const [first, second] = value;
    if (/^erroractionpreference$/i.test(name)) return textOf(first) === "stop" ? "set -e" : "set +e";
    const isValue = first?.kind === "word" && !second && (first.isQuoted || first.parts[0]?.kind !== "text");
    const written = isValue ? this.#word(first, "literal") : `"$(${this.script(value)})"`;
    this.#assigned.add(name.toLowerCase());
    return `${this.#variableOf(name) ?? "_"}=${written}`;
  }

  #command(tokens: Token[], isPiped: boolean): string {
    const [words, redirects, blocks]: [Token[], string[], string[]] = [[], [], []];
    for (let at = 0; at < tokens.length; at++) {
      const token = tokens[at] as Token;
      if (token.kind === "block") blocks.push(this.script(token.tokens));
      else if (isOperator(token, />$/))
        redirects.push(textOf(token).replace("*", "") + this.#word(tokens[++at], "literal"));
      else if (!isOperator(token, /&/)) words.push(token);
    }
    const [program, ...args] = words;
    if (program?.kind === "group") blocks.push(this.script(program.tokens));
    const name = nameOf(textOf(program).replaceAll("\\", "/")).replace(/\.(?:exe|cmd)$/, "");
    // A keyword such as `foreach` stays a plain program's name, and an expression starts nothing.
    const isProgram =
      /^[\w.?-]+$/.test(name) && !/^(?:if|else|elif|for|while|until|do|case|function|select)$/.test(name);
    const call =
      translateCmdlet(name, this.#arguments(args), isPiped) ??
      [isProgram ? this.#program(program, name) : ":", ...args.map((arg) => this.#word(arg, "word"))].join(" ");
    const line = [call, ...redirects].join(" ");
    return blocks.length === 0 ? line : `{ ${blocks.map((block) => `if :; then ${block}; fi; `).join("")}${line}; }`;
  }

  #program(token: Token | undefined, name: string): string {
    return /^\.|^\w+\//.test(textOf(token)) ? this.#word(token, "literal") : quote(name);
  }

  #arguments(tokens: Token[]): Argument[] {
    const args: Argument[] = [];
    for (const [at, token] of tokens.entries()) {
      const [, parameter, off] =
        (token.kind === "word" && !token.isQuoted && /^-([\w-]+)(?::(\$false)?|$)/.exec(textOf(token))) || [];
      if (token.kind === "operator" || off) continue;
      const [path, literal] = [this.#word(token, "path"), this.#word(token, "literal")];
      const last = isOperator(tokens[at - 1], /,/) ? args.at(-1) : undefined;
      last?.paths.push(path);
      last?.literals.push(literal);
      if (!last) args.push({ parameter, paths: [path], literals: [literal] });
    }
    return args;
  }

  #word(token: Token | undefined, use: Use): string {
    if (token === undefined) return "''";
    if (token.kind === "operator") return quote(token.text);
    if (token.kind !== "word") return this.#part({ kind: "script", tokens: token.tokens }, use);
    if (textOf(token) === "$null") return "/dev/null";
    const written = token.parts.map((part) => this.#part(part, use)).join("");
    return written.replace(/^'~(?:'|(\/[^']*)')/, (_, rest) => (rest ? `~/'${rest.slice(1)}'` : "~")) || "''";
  }

  #part(part: Part, use: Use): string {
    if (part.kind === "script") {
      // A word is written in several ways, and groups nest.
      if (!this.#scripts.has(part.tokens)) this.#scripts.set(part.tokens, this.script(part.tokens));
      return `"$( ${this.#scripts.get(part.tokens)})"`;
    }
    if (part.kind === "variable") {
      const name = this.#variableOf(part.text);
      return name === undefined ? UNKNOWN : `"\${${name}}"`;
    }
    if (use === "word") return quote(part.text);
    const pieces = part.text.replaceAll("\\", "/").split(use === "path" ? /([*?])/ : /(?!)/);
    return pieces.map((piece, at) => (at % 2 === 1 || piece === "" ? piece : quote(piece))).join("");
  }

  /** Undefined for one whose value the line does not give. */
  #variableOf(name: string): string | undefined {
    const lower = name.toLowerCase();
    const own = /^env:[a-z_]\w*$/.test(lower)
      ? name.slice(4)
      : this.#assigned.has(lower)
        ? `ps_${lower.replace(/\W/g, "_")}`
        : undefined;
    return SHELL_VARIABLES.get(lower) ?? own;
  }
}

/** In lower case, as PowerShell compares names. */
function textOf(token: Token | undefined): string {
  if (token?.kind !== "word") return token?.kind === "operator" ? token.text : "";
  const texts = token.parts.map((part) => (part.kind === "text" ? part.text : `$${"text" in part ? part.text : ""}`));
  return texts.join("").toLowerCase();
}

function isOperator(token: Token | undefined, pattern: RegExp): boolean {
  return token?.kind === "operator" && pattern.test(token.text);
}

function split(tokens: Token[], separator: RegExp): Token[][] {
  const runs: Token[][] = [[]];
  for (const token of tokens) {
    if (isOperator(token, separator)) runs.push([]);
    else runs.at(-1)?.push(token);
  }
  return runs;
}
