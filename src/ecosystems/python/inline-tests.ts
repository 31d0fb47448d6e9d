import type { Node } from "web-tree-sitter";
import { loadTreeParser } from "../../parsers/tree-sitter.ts";
import { type DocComment, emptyOutline, type InlineTestRules, keyCounter, type PageRules } from "../test-rules.ts";

/** As doctest reads it: a prompt, and the lines up to a blank one or the next prompt. */
const EXAMPLE = /^([ \t]*)>>>.*(?:\n(?![ \t]*(?:>>>|$)).*)*/gm;
const DEFINITIONS = ["function_definition", "class_definition"];
const HOLDS_STATEMENTS = /^(?:block|decorated_definition|(?:if|try|with|for)_statement|\w+_clause)$/;
const TEST_LIBRARY = /\b(?:pytest|unittest|doctest|hypothesis|nose|mock)\b/;

/** Doctest runs the examples in docstrings. */
export const inlineTests: InlineTestRules = {
  marker: />>>/,
  outline: async (_, text) =>
    (await loadTreeParser("python"))(text, (root) => {
      const outline = emptyOutline();
      const keyOf = keyCounter();
      const visit = (body: Node, path: string[]): void => {
        for (const node of body.namedChildren) {
          const inner = DEFINITIONS.includes(node.type) && node.childForFieldName("body");
          if (inner) {
            const name = nameOf(node);
            outline.docs.push({ key: keyOf([...path, name].join(".")), name, ...docstringOf(inner, text) });
            outline.hasOtherTests ||= path.length === 0 && definesTests(node);
            if (node.type === "class_definition") visit(inner, [...path, name]);
          } else if (HOLDS_STATEMENTS.test(node.type)) visit(node, path);
          else if (node.text.includes(">>>") && /^[\w.]*__(?:test|doc)__\b/.test(node.text))
            outline.inseparable.push(node.text);
        }
      };
      outline.docs.push({ key: "", name: "", ...docstringOf(root, text) });
      visit(root, []);
      return outline;
    }),
  standAlone: ({ text }, number) => `\n\nclass _MovedExamples${number}:\n    ${text}\n`,
};

/** A test may run any page's examples, through `doctest.testfile`, and no runner would name the page. */
export const pages: PageRules = {
  name: /\.(?:md|rst|txt|doctest)$/,
  async changesTests(_, texts) {
    // Examples share their variables, so only those added at the end leave the others as they were.
    const after = examplesIn(texts.new);
    return examplesIn(texts.old).some((example, at) => example !== after[at]);
  },
};

/** A file that cannot be parsed may show any. */
export async function showsSignsOfTests(text: string): Promise<boolean> {
  const isCheck = (assertion: Node): boolean => {
    let owner = assertion.parent;
    while (owner && owner.type !== "function_definition") owner = owner.parent;
    return !owner || /^_?(?:assert|check|verify|expect|main|run)/.test(nameOf(owner));
  };
  const parse = await loadTreeParser("python");
  const shows = parse(
    text,
    (root) =>
      root.descendantsOfType(DEFINITIONS).some(definesTests) ||
      root.descendantsOfType("assert_statement").some(isCheck) ||
      root.descendantsOfType("attribute").some(({ text }) => /\.assert\w+$/.test(text)) ||
      root.descendantsOfType(["import_statement", "import_from_statement"]).some(({ text }) => TEST_LIBRARY.test(text)),
  );
  return shows ?? true;
}

function definesTests(definition: Node): boolean {
  const bases = definition.childForFieldName("superclasses")?.text ?? "";
  return /^[tT]est/.test(nameOf(definition)) || bases.includes("Test");
}

function nameOf(definition: Node): string {
  return definition.childForFieldName("name")?.text ?? "";
}

function docstringOf(body: Node, source: string): Omit<DocComment, "key" | "name"> {
  const first = body.namedChildren.find(({ type }) => type !== "comment");
  const literal = first?.type === "expression_statement" ? first.firstNamedChild : first;
  if (literal?.type === "string" || literal?.type === "concatenated_string") {
    const content = literal.descendantsOfType("string_content").map(({ text }) => text);
    const { startIndex: start, endIndex: end, text } = literal;
    return { start, end, text, examples: examplesIn(content.join("")), fit: (other) => other || '""' };
  }
  const start = first?.startIndex ?? source.length;
  const before = source.slice(source.lastIndexOf("\n", start - 1) + 1, start);
  const separator = before.trim() === "" ? `\n${before}` : "; ";
  return { start, end: start, text: "", examples: [], fit: (other) => other + separator };
}

function examplesIn(text: string): string[] {
  if (!text.includes(">>>")) return [];
  return [...text.replaceAll("\r\n", "\n").matchAll(EXAMPLE)].map(([example, indent]) =>
    example.replaceAll(`\n${indent}`, "\n").trim(),
  );
}
