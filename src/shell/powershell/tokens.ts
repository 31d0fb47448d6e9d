import { MOST_NESTING } from "../limits.ts";

/** A stretch of a word. */
export type Part = { kind: "text" | "variable"; text: string } | { kind: "script"; tokens: Token[] };

export type Token =
  | { kind: "word"; parts: Part[]; isQuoted: boolean }
  /** What stands in parentheses or braces. */
  | { kind: "group" | "block"; tokens: Token[] }
  /** Such as `;`, `|`, `,` or `2>`. */
  | { kind: "operator"; text: string };

const BLANK = /(?:[^\S\n]|`\r?\n|<#[\s\S]*?(?:#>|$)|#.*)+/y;
const OPERATOR = /&&|\|\||[\d*]?>(?:>|&\d)?|[;\n|&,=]/y;
const LITERAL = /@'\r?\n([\s\S]*?)(?:\r?\n'@|$)|'([^']*(?:''[^']*)*)'?/y;
const VARIABLE = /\$(?:\{([^}]*)\}?|(\w+(?::\w+)?))/y;
const WORD_END = /[\s;|&,(){}]/;

/** Cuts a PowerShell line into tokens. What is left unclosed ends with the line. */
export function tokensOf(line: string): Token[] {
  return new Scanner(line).until(undefined, 0);
}

class Scanner {
  readonly #line: string;
  #at = 0;

  constructor(line: string) {
    this.#line = line;
  }

  until(closer: string | undefined, depth: number): Token[] {
    const tokens: Token[] = [];
    for (this.#take(BLANK); this.#at < this.#line.length; this.#take(BLANK)) {
      const bracket = this.#take(/@?[({]|[)}]/y)?.[0].at(-1);
      const operator = bracket ? undefined : this.#take(OPERATOR)?.[0];
      if (bracket !== undefined && bracket === closer) break;
      if ((bracket === "(" || bracket === "{") && depth < MOST_NESTING) {
        const inner = this.until(bracket === "(" ? ")" : "}", depth + 1);
        tokens.push({ kind: bracket === "(" ? "group" : "block", tokens: inner });
      } else if (bracket || operator) tokens.push({ kind: "operator", text: operator ?? ";" });
      else tokens.push(this.#word(depth));
    }
    return tokens;
  }

  #word(depth: number): Token {
    const parts: Part[] = [];
    const isQuoted = /^@?['"]/.test(this.#line.slice(this.#at, this.#at + 2));
    while (this.#at < this.#line.length && !WORD_END.test(this.#line.charAt(this.#at))) {
      // As in `$name='a'`.
      if (parts.length === 1 && parts[0]?.kind === "variable" && this.#line[this.#at] === "=") break;
      const literal = this.#take(LITERAL);
      if (literal) parts.push({ kind: "text", text: literal[1] ?? literal[2]?.replaceAll("''", "'") ?? "" });
      else if (this.#take(/@"\r?\n/y)) this.#expanding(/\r?\n"@/y, parts, depth);
      else if (this.#take(/"/y)) this.#expanding(/"(?!")/y, parts, depth);
      else this.#part(parts, depth);
    }
    return { kind: "word", parts, isQuoted };
  }

  #expanding(end: RegExp, parts: Part[], depth: number): void {
    while (this.#at < this.#line.length && !this.#take(end)) {
      if (this.#take(/""/y)) parts.push({ kind: "text", text: '"' });
      else this.#part(parts, depth);
    }
  }

  #part(parts: Part[], depth: number): void {
    const variable = this.#take(VARIABLE);
    if (variable) parts.push({ kind: "variable", text: variable[1] ?? variable[2] ?? "" });
    else if (depth < MOST_NESTING && this.#take(/\$\(/y))
      parts.push({ kind: "script", tokens: this.until(")", depth + 1) });
    else {
      const [typed = "", escaped] = this.#take(/`(.)|./sy) ?? [];
      const text = escaped === "n" ? "\n" : (escaped ?? typed);
      const last = parts.at(-1);
      if (last?.kind === "text") last.text += text;
      else parts.push({ kind: "text", text });
    }
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#line);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }
}
