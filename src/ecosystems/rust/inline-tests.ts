import type { Node } from "web-tree-sitter";
import { loadTreeParser } from "../../parsers/tree-sitter.ts";
import { speaksOf } from "../test-names.ts";
import { emptyOutline, type InlineTestRules, keyCounter, type Outline } from "../test-rules.ts";
import { type ExampleFinder, isDoc, loadExampleFinder, markdownOf } from "./doc-examples.ts";
import {
  closingOf,
  fileNamesIn,
  holdsTokens,
  type Item,
  isTestCondition,
  itemsIn,
  marksTest,
  type Prefix,
  tokensOf,
} from "./items.ts";

const MARKER = /test|check|bench|```|~~~|\/\/[/!](?: {4}| ?\t)|\/\*[*!]|\bdoc\s*=/;
/** The kinds of item whose bodies hold further items. */
const HOLDS_ITEMS = new Set(["mod", "impl", "trait", "!"]);
const DEFINES_CODE = new Set(["fn", "struct", "enum", "union", "trait", "impl"]);

export const inlineTests: InlineTestRules = {
  marker: MARKER,
  reportedByUnit: true,
  async outline(_, text) {
    const [parse, examplesIn] = await Promise.all([loadTreeParser("rust"), loadExampleFinder()]);
    return parse(text, (root) => new Outliner(text, examplesIn).read(root));
  },
  standAlone: ({ examples }, number) =>
    `\n${examples.join("\n").replace(/^/gm, "/// ")}\nmod moved_examples_${number} {}\n`,
};

/** A list of items. Tests can be taken from it and added to it only if it is `open`, as a function's body is not. */
interface Place {
  scopes: string[];
  name: string;
  open: boolean;
}

class Outliner {
  readonly #text: string;
  readonly #examplesIn: ExampleFinder;
  readonly #outline = emptyOutline();
  readonly #keyOf = keyCounter();
  /** The file's own macros that write tests, each with whether it writes nothing else. */
  readonly #testMacros = new Map<string, boolean>();
  #definitionsSeen = 0;

  constructor(text: string, examplesIn: ExampleFinder) {
    this.#text = text;
    this.#examplesIn = examplesIn;
  }

  read(root: Node): Outline {
    this.#visit(root, { scopes: [], name: "", open: true });
    return this.#outline;
  }

  #visit(container: Node, place: Place): void {
    const { items, inner } = itemsIn(container);
    const [scope = ""] = place.scopes;
    if (place.open) {
      const end = container.parent ? container.children[closingOf(container)]?.startIndex : undefined;
      if (!this.#outline.scopeEnds.has(scope)) this.#outline.scopeEnds.set(scope, end ?? this.#text.length);
      this.#addDoc(`${scope} //!`, place.name, inner, inner[0]?.start ?? items[0]?.start ?? end ?? 0);
    }
    for (const item of items) {
      const path = `${scope}/${item.kind} ${item.name}`;
      if (item.kind === "!" && item.name.startsWith("doc")) this.#addPages(item.parts.flatMap(tokensOf));
      for (const { tokens } of item.prefixes) if (tokens.includes("doc")) this.#addPages(tokens);
      if (this.#isTest(item, place)) this.#addTest(item, path, place);
      else if (this.#isWoven(item)) this.#addTest(item, path, { ...place, open: false }, container);
      else this.#visitSource(item, path, place);
    }
    for (const { tokens } of inner) if (tokens.includes("doc")) this.#addPages(tokens);
  }

  #visitSource(item: Item, path: string, place: Place): void {
    const { docs, inseparable } = this.#outline;
    const before = { docs: docs.length, tests: inseparable.length, definitions: this.#definitionsSeen };
    if (DEFINES_CODE.has(item.kind)) this.#definitionsSeen++;
    if (place.open || item.prefixes.some(isDoc)) this.#addDoc(path, item.name, item.prefixes, item.start);
    const inTokens = item.parts === item.nodes;
    const open = place.open && (HOLDS_ITEMS.has(item.kind) || (inTokens && /^(?:if|else)\b/.test(item.name)));
    const isWorthReading = (node: Node): boolean =>
      node.childCount > 0 &&
      (inTokens ? holdsTokens(node) : node.type.startsWith("macro_") || holdsTokens(node) || MARKER.test(node.text));
    const bodies = open ? item.parts.filter(isBody).slice(-1) : item.nodes.filter(isWorthReading);
    for (const body of bodies) this.#visit(body, { scopes: [path, ...place.scopes], name: item.name, open });

    if (item.kind !== "macro_rules!" || inseparable.length === before.tests) return;
    const writesOnlyTests = this.#definitionsSeen === before.definitions;
    this.#testMacros.set(item.name, writesOnlyTests);
    if (!writesOnlyTests) return;
    docs.length = before.docs;
    inseparable.length = before.tests;
    this.#addTest(item, path, place);
  }

  #isTest(item: Item, { open }: Place): boolean {
    const { kind, name, prefixes, parts } = item;
    if (prefixes.some(({ tokens }) => marksTest(tokens, kind))) return true;
    // `cfg_test_util!` and its like wrap source in a condition.
    if (kind === "!")
      return open && (this.#testMacros.get(name) ?? (speaksOf(/test|check/, name) && !/^cfg_(?!tests?$)/.test(name)));
    const body = kind === "mod" ? parts.findLast(isBody) : undefined;
    return body !== undefined && isTestModule(name, body);
  }

  /** Whether an item is source that behaves otherwise under test, or writes both source and tests. */
  #isWoven({ kind, name, parts, nodes }: Item): boolean {
    if (kind === "!" && this.#testMacros.get(name) === false) return true;
    return parts.some((part, at) => {
      if (part.type !== "token_tree") return false;
      const inside = (): string[] => tokensOf(part).slice(1, -1);
      if (parts[at - 1]?.type === "!") return parts[at - 2]?.text === "cfg" && isTestCondition(inside());
      return parts === nodes && parts[at - 1]?.type === "#" && marksTest(inside(), "");
    });
  }

  #addTest({ start, end, name }: Item, path: string, { scopes, open }: Place, container?: Node): void {
    if (open) this.#outline.blocks.push({ key: this.#keyOf(path), scopes, start, end });
    // What `cfg!(test)` decides stands beside it.
    else this.#outline.inseparable.push(name === "cfg" && container ? container.text : this.#text.slice(start, end));
  }

  #addDoc(path: string, name: string, prefixes: readonly Prefix[], otherwise: number): void {
    const docs = prefixes.filter(isDoc);
    const [start, end] = [docs[0]?.start ?? otherwise, docs.at(-1)?.next ?? otherwise];
    const examples = docs.length > 0 ? this.#examplesIn(markdownOf(docs)) : [];
    this.#outline.docs.push({
      key: this.#keyOf(`doc ${path}`),
      name,
      start,
      end,
      text: this.#text.slice(start, end),
      examples,
    });
  }

  #addPages(tokens: readonly string[]): void {
    this.#outline.pages.push(...fileNamesIn(tokens));
  }
}

/** A module is for tests if it says so inside, or is named for them and holds one. */
export function isTestModule(name: string, body: Node): boolean {
  if (!body.text.includes("test")) return false;
  const { items, inner } = itemsIn(body);
  if (inner.some(({ tokens }) => marksTest(tokens, ""))) return true;
  const isTestFunction = ({ kind, prefixes }: Item): boolean =>
    kind === "fn" && prefixes.some(({ tokens }) => tokens[0] !== "cfg" && marksTest(tokens, kind));
  return /(?:^|_)tests?(?:_|$)/.test(name) && items.some(isTestFunction);
}

export function isBody(node: Node): boolean {
  return node.type === "declaration_list" || node.type === "token_tree";
}
