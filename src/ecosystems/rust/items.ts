// Reads a Rust syntax tree as a list of items. The parser leaves a macro's body as bare tokens, which need not be valid
// Rust, so those are grouped into items here.
import type { Node } from "web-tree-sitter";
import type { SourceSpan } from "../test-rules.ts";

/** An attribute or a comment before an item. */
export interface Prefix extends SourceSpan {
  /** An attribute's tokens, without its `#[]`. A comment has none. */
  tokens: string[];
  text: string;
  /** Where the next thing begins. */
  next: number;
}

export interface Item extends SourceSpan {
  prefixes: Prefix[];
  /** One node, or in a macro several tokens. */
  nodes: Node[];
  /** Its keywords, name and body. */
  parts: Node[];
  /** A keyword such as "fn", or "!" for a macro's call, or "" for anything else. */
  kind: string;
  name: string;
}

const KEYWORDS = new Set(["fn", "mod", "struct", "enum", "union", "trait", "impl", "type", "static", "macro_rules!"]);
const FOR_TESTING = /^(?:test|doctest|fuzzing|miri)$|"(?:.*[-_])?(?:test|mock|bench|fuzz)/;
const TEST_ATTRIBUTE = /(?:^|_)(?:rs|prop)?test(?:_|$)|^(?:quickcheck|bench)$/;

export function holdsTokens({ type }: Node): boolean {
  return type === "token_tree" || type === "token_repetition";
}

/** `inner` holds what speaks of the container itself: `//!` comments and `#![]` attributes. */
export function itemsIn(container: Node): { items: Item[]; inner: Prefix[] } {
  const inTokens = holdsTokens(container);
  const children = inTokens
    ? container.children.slice(container.type === "token_tree" ? 1 : 2, closingOf(container))
    : container.namedChildren;
  const [items, inner]: [Item[], Prefix[]] = [[], []];
  let [prefixes, nodes]: [Prefix[], Node[]] = [[], []];
  for (let at = 0; at < children.length; at++) {
    const node = children[at] as Node;
    const last = nodes.length === 0 ? endOfPrefix(children, at) : undefined;
    if (last !== undefined) {
      const pieces = children.slice(at, last + 1);
      const end = (children[last] as Node).endIndex;
      const text = pieces.map((piece) => piece.text).join("");
      const tokens = node.type.endsWith("comment") ? [] : pieces.flatMap(tokensOf);
      const prefix = { start: node.startIndex, end, next: children[last + 1]?.startIndex ?? end, text };
      (/^(?:#\s*|\/[/*])!/.test(text) ? inner : prefixes).push({
        ...prefix,
        tokens: tokens.slice(tokens.indexOf("[") + 1, -1),
      });
      at = last;
      continue;
    }
    nodes.push(node);
    if (inTokens && at + 1 < children.length && !endsItem(node, children[at + 1])) continue;
    // In a list of items, the parser takes the semicolon after a macro's call for an item of its own.
    if (node.type === "macro_invocation" && children[at + 1]?.type === "empty_statement")
      nodes.push(children[++at] as Node);
    items.push(itemOf(prefixes, nodes, inTokens));
    [prefixes, nodes] = [[], []];
  }
  return { items, inner };
}

/** The index of the child that closes a bracketed node. */
export function closingOf(container: Node): number {
  return container.children.findLastIndex(({ type }) => /^[)\]}]$/.test(type));
}

function endOfPrefix(children: readonly Node[], at: number): number | undefined {
  const { type } = children[at] as Node;
  if (/(?:comment|attribute_item)$/.test(type)) return at;
  if (type !== "#") return undefined;
  const last = at + (children[at + 1]?.type === "!" ? 2 : 1);
  return children[last]?.firstChild?.type === "[" ? last : undefined;
}

function endsItem(token: Node, next: Node | undefined): boolean {
  if (next?.type === ";") return false;
  if (token.type === ",") return next?.type === "#" || next?.type.endsWith("comment") === true;
  return (
    token.type === ";" || (token.type === "token_repetition" && next?.type !== "fn") || token.firstChild?.type === "{"
  );
}

function itemOf(prefixes: Prefix[], nodes: Node[], inTokens: boolean): Item {
  const first = nodes[0] as Node;
  const parts = inTokens
    ? nodes
    : (first.type === "expression_statement" ? (first.firstChild ?? first) : first).children;
  const words = parts.map((part) => (part.childCount === 0 || part.type === "scoped_identifier" ? part.text : ""));
  const span = { start: prefixes.find(isMeant)?.start ?? first.startIndex, end: (nodes.at(-1) as Node).endIndex };
  const item = { ...span, prefixes, nodes, parts };
  const keyword = words.findIndex((word) => KEYWORDS.has(word));
  const kind = words[keyword];
  if (kind !== undefined && kind !== "impl") return { ...item, kind, name: words[keyword + 1] ?? "" };
  const bang = words.indexOf("!");
  if (kind === undefined && bang > 0 && parts[bang + 1]?.type === "token_tree" && !words.includes("="))
    return { ...item, kind: "!", name: words[bang - 1]?.split("::").at(-1) ?? "" };
  const heading =
    nodes
      .map(({ text }) => text)
      .join(" ")
      .split(/[{(;=]|(?<!:):(?!:)|\bwhere\b/, 1)[0] ?? "";
  return { ...item, kind: kind ?? "", name: heading.replace(/\s+/g, " ").trim() };
}

/** An ordinary comment is no part of the item after it. */
function isMeant(prefix: Prefix): boolean {
  return prefix.tokens.length > 0 || isDocComment(prefix);
}

export function isDocComment({ text }: Prefix): boolean {
  return /^\/(?:\/(?:\/(?!\/)|!)|\*(?:\*(?![*/])|!))/.test(text);
}

export function tokensOf(node: Node): string[] {
  if (node.type.endsWith("comment")) return [];
  return node.childCount === 0 || node.type.endsWith("literal") ? [node.text] : node.children.flatMap(tokensOf);
}

/** Whether an attribute makes its item a test, or keeps it out of users' builds. */
export function marksTest(tokens: readonly string[], kind: string): boolean {
  const open = tokens.findIndex((token) => token === "(" || token === "=");
  const name = tokens.at(open < 0 ? -1 : open - 1) ?? "";
  const operands = (): string[][] => splitAtCommas(tokens.slice(open + 1, -1));
  if (name === "cfg") return isTestCondition(tokens.slice(open + 1, -1));
  if (name === "cfg_attr")
    return operands()
      .slice(1)
      .some((attribute) => marksTest(attribute, kind));
  return name === "test" || (kind === "fn" && TEST_ATTRIBUTE.test(name));
}

/** An item under `cfg(any(feature = "std", test))` is source, since users' builds have it too. */
export function isTestCondition(condition: readonly string[]): boolean {
  const holdsOnlyInTests = ([first = "", ...rest]: readonly string[]): boolean => {
    if (rest[0] !== "(") return FOR_TESTING.test([first, ...rest].join(""));
    return first !== "not" && splitAtCommas(rest.slice(1, -1))[first === "any" ? "every" : "some"](holdsOnlyInTests);
  };
  return condition.some((token) => /^(?:doc)?test$/.test(token)) && splitAtCommas(condition).some(holdsOnlyInTests);
}

function splitAtCommas(tokens: readonly string[]): string[][] {
  const operands: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token === "(") - Number(token === ")");
    if (token === "," && depth === 0) operands.push([]);
    else operands.at(-1)?.push(token);
  }
  return operands.filter((operand) => operand.length > 0);
}

/** The names of the files that some tokens give as paths. Cargo tells where a crate's README is. */
export function fileNamesIn(tokens: readonly string[]): string[] {
  return tokens.flatMap((token) =>
    token === '"CARGO_PKG_README"' ? "README.md" : (/([^/\\"]+\.\w+)"#*$/.exec(token)?.[1] ?? []),
  );
}
