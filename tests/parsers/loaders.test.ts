import { expect, test } from "vitest";
import { loadJavaScriptParser } from "../../src/parsers/javascript.ts";
import { loadTreeParser } from "../../src/parsers/tree-sitter.ts";

test("JavaScript is parsed in the dialect of its file, with offsets that index the string", async () => {
  const parse = await loadJavaScriptParser();
  const source = 'const face = "😀"; let size: number;';
  const second = parse("a.ts", source)?.program.body[1];
  expect(source.slice(second?.start, second?.end)).toBe("let size: number;");
  expect(parse("a.js", "const tag = <b />;")?.program.body).toHaveLength(1);
  expect(parse("a.js", source)).toBeUndefined();
});

test.each([
  ["python", "# 😀\ndef add(a, b): return a + b", "def add(a, b): return a + b"],
  ["rust", "// 😀\nfn add() {}", "fn add() {}"],
  ["go", "package sum // 😀\nfunc add() {}", "func add() {}"],
] as const)("%s is parsed, and a syntax error gives no result", async (grammar, source, last) => {
  const parse = await loadTreeParser(grammar);
  expect(parse(source, (root) => source.slice(root.lastNamedChild?.startIndex))).toBe(last);
  expect(parse(`${source} ((`, () => "read")).toBeUndefined();
});
