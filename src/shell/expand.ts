import { dirname, join } from "node:path";
import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import { isObject } from "../core/json.ts";
import { type Arg, argOf, fieldsOf, type Piece, plainArg, splitArg, unknownArg } from "./arg.ts";
import type { ReadingBudget } from "./limits.ts";
import type { Scope } from "./scope.ts";

export interface Expansion {
  scope: Scope;
  budget: ReadingBudget;
  /** Reads the commands of a substitution, and gives what they print if that is known. */
  substitute(script: ParsedScript): Arg[] | undefined;
}

/** The arguments that a word becomes. */
export function expandWord(word: Word, expansion: Expansion): Arg[] {
  return expandParts(partsOf(word, expansion.scope), expansion, false);
}

/** The values that a word may have where the shell does not split it, as in an assignment. */
export function expandValue(word: Word, expansion: Expansion): Arg[] {
  return expandParts(partsOf(word, expansion.scope), expansion, true);
}

export function expandParts(parts: readonly WordPart[], expansion: Expansion, quoted: boolean): Arg[] {
  let words: Piece[][] = [[]];
  for (const part of parts) {
    const endings = expandPart(part, expansion, quoted);
    words = words.flatMap((word) =>
      endings.map((ending) => {
        const start = endings.length === 1 ? word : [...word];
        expansion.budget.spend(1 + (ending.pieces.length + (start === word ? 0 : word.length)) / 8, ending.text.length);
        start.push(...ending.pieces);
        return start;
      }),
    );
  }
  return words.map(argOf);
}

/** Reads the substitutions anywhere inside a node whose own value is of no use. */
export function substituteWithin(node: unknown, expansion: Expansion): void {
  if (Array.isArray(node)) for (const child of node) substituteWithin(child, expansion);
  if (!isObject(node)) return;
  if (node.type === "Script") expansion.substitute(node as unknown as ParsedScript);
  // The parser's lazy fields show only through toJSON.
  else substituteWithin(Object.values(typeof node.toJSON === "function" ? node.toJSON() : node), expansion);
}

function partsOf({ parts, text, value }: Word, scope: Scope): readonly WordPart[] {
  const all = parts ?? [{ type: "Literal", text, value, pos: 0, end: 0 }];
  const [first, ...rest] = all;
  const tilde = /^~([a-z_][\w.-]*)?(?=\/|$)/i.exec(text);
  if (!tilde || first?.type !== "Literal") return all;
  const { home, env } = scope.start;
  const [, user = env.USER] = tilde;
  const folder = user === env.USER ? home : user === "root" ? "/root" : join(homesFolder(home), user ?? "");
  return [{ ...first, value: folder + first.value.slice(tilde[0].length) }, ...rest];
}

function homesFolder(home: string): string {
  return dirname(home) === "/Users" ? "/Users" : "/home";
}

function expandPart(part: WordPart, expansion: Expansion, quoted: boolean): Arg[] {
  const split = (values: Arg[]): Arg[] => (quoted ? values : splitValues(values));
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [plainArg(part.value)];
    case "Glob":
    case "ExtendedGlob": {
      substituteWithin(part.parts, expansion);
      const glob: Piece = { kind: "glob", text: part.text };
      const takesHidden = expansion.scope.hasDotglob && /^[*!]/.test(part.text);
      return [argOf([glob]), ...(takesHidden ? [argOf([{ kind: "plain", text: "." }, glob])] : [])];
    }
    case "DoubleQuoted":
    case "LocaleString":
      return expandParts(part.parts, expansion, true);
    case "BraceExpansion":
      return expandBraces(part.text, part.parts, expansion);
    case "SimpleExpansion":
      return split(valuesOf(part.text.slice(1), expansion.scope) ?? [argOf([{ kind: "unset", text: part.text }])]);
    case "ParameterExpansion":
      return split(expandParameter(part, expansion));
    case "CommandExpansion":
      return split((part.script && expansion.substitute(part.script)) ?? [unknownArg(part.text)]);
    default:
      substituteWithin(part, expansion);
      return [unknownArg(part.text)];
  }
}

/** Unquoted, a value is parted at white space and its wildcards are expanded. */
function splitValues(values: Arg[]): Arg[] {
  const fields = values.flatMap(fieldsOf).map(({ pieces }) => argOf(pieces.map(withWildcards)));
  return fields.length > 0 ? fields : [argOf([])];
}

function withWildcards(piece: Piece): Piece {
  return piece.kind === "plain" && /[*?]/.test(piece.text) ? { kind: "glob", text: piece.text } : piece;
}

function valuesOf(name: string, scope: Scope): Arg[] | undefined {
  if (!/^[1-9]\d*$/.test(name)) return scope.get(name === "*" ? "@" : name);
  const value = scope.get("@")?.[Number(name) - 1];
  return value && [value];
}

function expandParameter(part: ParameterExpansionPart, expansion: Expansion): Arg[] {
  const { operation, prefix, index, text } = part;
  const values = valuesOf(part.parameter, expansion.scope);
  if (!prefix && !operation && (!index || /^[@*]$/.test(index.text)))
    return values ?? [argOf([{ kind: "unset", text }])];
  if (!prefix && !index && operation?.type === "Default" && !operation.operator.endsWith("+")) {
    if (values?.some((value) => value.text !== "")) return values;
    if (!operation.operator.endsWith("?")) {
      const fallback = expandValue(operation.operand, expansion);
      if (operation.operator.endsWith("=")) expansion.scope.set(part.parameter, fallback);
      return fallback;
    }
  }
  substituteWithin([index, operation], expansion);
  return [unknownArg(text)];
}

/** A range such as {1..9} stays one word, which stands for any of its members. */
function expandBraces(text: string, parts: readonly WordPart[] | undefined, expansion: Expansion): Arg[] {
  if (!text.includes(",")) return [argOf([{ kind: "glob", text: /\d/.test(text) ? "[-0-9]*" : "?" }])];
  const inner = parts ? expandParts(parts, expansion, false) : [plainArg(text.slice(1, -1))];
  return inner.flatMap((word) => splitArg(word, ",")).map(({ pieces }) => argOf(pieces.map(withWildcards)));
}
