import type { Node } from "oxc-parser";
import { loadJavaScriptParser, nodesIn } from "../../parsers/javascript.ts";
import { emptyOutline, type InlineTestRules } from "../test-rules.ts";

const TEST_FUNCTION =
  /^(?:[fx]?(?:describe|it)|test|suite|context|specify|(?:before|after)(?:Each|All)?|expect\w*|assert\w*|should|ok|(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]quals?)$/;
const TEST_LIBRARY =
  /^(?:node:)?(?:assert|test)(?:\/|$)|^(?:@jest\/|(?:vitest|mocha|chai|tape?|ava|uvu|expect|should)(?:\/|$))/;

/** Vitest runs the tests that a source file keeps under `if (import.meta.vitest)`. */
export const inlineTests: InlineTestRules = {
  marker: /\bimport\s*\.\s*meta\s*\??\.\s*vitest\b/,
  async outline(path, text) {
    const program = (await loadJavaScriptParser())(path, text)?.program;
    if (!program) return undefined;
    const outline = emptyOutline();
    for (const statement of program.body) {
      const { start, end } = statement;
      const guard =
        statement.type === "IfStatement" && !statement.alternate
          ? statement.test
          : statement.type === "ExpressionStatement" && statement.expression;
      if (guard && needsVitest(guard)) outline.blocks.push({ key: `${outline.blocks.length}`, scopes: [], start, end });
      else outline.hasOtherTests ||= usesVitest(statement);
    }
    return outline;
  },
};

/** Whether a file offers something to others, and shows no sign of testing anything. */
export async function isPlainModule(path: string, text: string): Promise<boolean> {
  const program = (await loadJavaScriptParser())(path, text)?.program;
  const nodes = program ? nodesIn(program) : [];
  const exports = (node: Node): boolean =>
    /^(?:TS)?Export/.test(node.type) || (node.type === "Identifier" && node.name === "exports");
  return nodes.some(exports) && !nodes.some(isSignOfTests);
}

function isSignOfTests(node: Node): boolean {
  const namesLibrary = (source: Node | undefined): boolean =>
    source?.type === "Literal" && TEST_LIBRARY.test(String(source.value));
  if (node.type === "ImportDeclaration") return namesLibrary(node.source);
  if (node.type !== "CallExpression") return false;
  const { callee } = node;
  const isNamed = (part: Node, name = TEST_FUNCTION): boolean => part.type === "Identifier" && name.test(part.name);
  if (callee.type !== "MemberExpression")
    return isNamed(callee) || (isNamed(callee, /^require$/) && namesLibrary(node.arguments[0]));
  // A regular expression has a `test` method too.
  return (
    isNamed(callee.object, /^(?:t|it|test|describe|assert|expect)$/) || isNamed(callee.property, /[eE]qual$|^assert/)
  );
}

function isVitest(node: Node): boolean {
  return (
    node.type === "MemberExpression" &&
    node.object.type === "MetaProperty" &&
    node.property.type === "Identifier" &&
    node.property.name === "vitest"
  );
}

/** Whether an expression comes to nothing outside Vitest. */
function needsVitest(node: Node): boolean {
  switch (node.type) {
    case "LogicalExpression":
      return node.operator === "&&" && (needsVitest(node.left) || needsVitest(node.right));
    case "BinaryExpression":
      return /^!==?$/.test(node.operator) && isVitest(node.left);
    case "ParenthesizedExpression":
    case "ChainExpression":
    case "TSAsExpression":
      return needsVitest(node.expression);
    case "CallExpression":
      return needsVitest(node.callee);
    default:
      return isVitest(node) || (node.type === "MemberExpression" && needsVitest(node.object));
  }
}

/** `if (!import.meta.vitest) main()` holds no test. */
function usesVitest(statement: Node): boolean {
  const nodes = nodesIn(statement);
  const negated = nodes.filter(
    (node) => node.type === "UnaryExpression" && node.operator === "!" && isVitest(node.argument),
  );
  return nodes.filter(isVitest).length > negated.length;
}
