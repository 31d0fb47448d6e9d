/** Variables that name each other twice over grow without end. */
const MOST_EXPANSIONS = 20_000;
const MOST_CHARACTERS = 100_000;
const MOST_LEVELS = 32;
/** To the shell reader it is a variable with no value, and so may be anything. */
const UNKNOWN = "$UNKNOWN";
const CLOSING: Record<string, string> = { "(": ")", "{": "}" };

type Locals = ReadonlyMap<string, string>;

/** A Makefile's variables. Nothing is run and no file is read: a wildcard stays in the text, for the shell reader. */
export class MakeVariables {
  readonly #values: Map<string, string>;
  /** Those given on the command line, which no assignment changes. */
  readonly #fixed: Set<string>;
  #expansions = 0;
  #level = 0;

  constructor(fixed: [name: string, value: string][]) {
    this.#values = new Map(fixed);
    this.#fixed = new Set(this.#values.keys());
  }

  assign(name: string, operator: string, value: string): void {
    const earlier = this.#values.get(name);
    if (this.#fixed.has(name) || (operator === "?=" && earlier !== undefined)) return;
    if (operator === "+=") this.#values.set(name, `${earlier ?? ""} ${value}`.trim());
    else if (operator === "!=") this.#values.set(name, `$(shell ${value})`);
    else this.#values.set(name, operator.startsWith(":") ? this.expand(value).replaceAll("$", "$$$$") : value);
  }

  expand(text: string, locals: Locals = new Map()): string {
    if (this.#level >= MOST_LEVELS) return UNKNOWN;
    this.#level++;
    let expanded = "";
    let at = 0;
    for (let dollar = text.indexOf("$"); dollar >= 0; dollar = text.indexOf("$", at)) {
      const next = text.charAt(dollar + 1);
      const end = next in CLOSING ? closingOf(text, dollar + 1) : dollar + 1;
      const reference = next in CLOSING ? text.slice(dollar + 2, end) : next;
      expanded += text.slice(at, dollar) + (next === "$" ? "$" : this.#valueOf(reference, locals));
      at = expanded.length < MOST_CHARACTERS ? end + 1 : text.length;
    }
    this.#level--;
    return (expanded + text.slice(at)).slice(0, MOST_CHARACTERS);
  }

  #valueOf(reference: string, locals: Locals): string {
    if (++this.#expansions > MOST_EXPANSIONS) return UNKNOWN;
    const [, name, parameters] = /^([a-z-]+)\s+(.*)$/s.exec(reference) ?? [];
    if (name !== undefined) return this.#call(name, parameters ?? "", locals);
    const [, variable = "", from, to = ""] = /^([^:]*)(?::(.*?)=(.*))?/s.exec(this.expand(reference, locals)) ?? [];
    // A variable that the Makefile does not set comes from the environment.
    const unset = /^\w+$/.test(variable) ? `$\${${variable}}` : "";
    const value = locals.get(variable) ?? this.expand(this.#values.get(variable) ?? unset, locals);
    if (from === undefined) return value;
    return from.includes("%") ? substitute(from, to, value) : substitute(`%${from}`, `%${to}`, value);
  }

  #call(name: string, text: string, locals: Locals): string {
    const parameters = splitParameters(text);
    const [first = "", second = "", third = ""] = parameters;
    const expand = (each: string): string => this.expand(each, locals);
    switch (name) {
      case "shell":
        return `$(${expand(text)})`;
      case "patsubst":
        return substitute(expand(first), expand(second), expand(third));
      case "addprefix":
        return substitute("%", `${expand(first)}%`, expand(second));
      case "addsuffix":
        return substitute("%", `%${expand(first)}`, expand(second));
      case "foreach":
        return wordsOf(expand(second))
          .map((word) => this.expand(third, new Map([...locals, [first.trim(), word]])))
          .join(" ");
      case "call": {
        const numbered = parameters.map((each, at): [string, string] => [`${at}`, expand(each)]);
        return this.expand(this.#values.get(first.trim()) ?? "", new Map([...locals, ...numbered]));
      }
      case "if":
        return expand(`${second} ${third}`);
      default:
        // Most of the rest choose among the words of their last parameter, or leave them as they are.
        return /^(?:wildcard|sort|strip|abspath|realpath|filter|filter-out)$/.test(name)
          ? expand(parameters.at(-1) ?? "")
          : UNKNOWN;
    }
  }
}

export function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/** What `%` stands for when a word matches a pattern. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [start = "", end] = pattern.split("%");
  if (end === undefined) return pattern === word ? "" : undefined;
  const fits = word.length >= start.length + end.length && word.startsWith(start) && word.endsWith(end);
  return fits ? word.slice(start.length, word.length - end.length) : undefined;
}

function substitute(from: string, to: string, text: string): string {
  const replaced = wordsOf(text).map((word) => {
    const stem = stemOf(from.trim(), word);
    return stem === undefined ? word : to.trim().replace("%", () => stem);
  });
  return replaced.join(" ");
}

function closingOf(text: string, start: number): number {
  const opening = text.charAt(start);
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    if (text[at] === opening) depth++;
    else if (text[at] === CLOSING[opening] && --depth === 0) return at;
  }
  return text.length;
}

function splitParameters(text: string): string[] {
  const parameters: string[] = [];
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    if (text.charAt(at) in CLOSING) at = closingOf(text, at);
    else if (text[at] === ",") {
      parameters.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...parameters, text.slice(start)];
}
