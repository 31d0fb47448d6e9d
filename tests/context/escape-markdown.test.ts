import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseContextFile } from "../../src/context/context-file.ts";
import { renderEntry } from "../../src/context/entry.ts";
import { blockOf } from "../../src/context/managed-block.ts";
import { lesson, Project, skill } from "./support.ts";

const PRINTABLE = [
  ...["`", "``", "```", "~~~", "\n", "\n\n", " ", "    ", "a", "_", "*", "\\", "'", '"', "|", "!", "&lt;", "$1", "é"],
  ...[" @./secret.md", "@a/b.md ", "# h", "---", "===", "- ", "> ", "<b>", "<!--", "-->", "[a](b)", "[a]: b", ": "],
  ...["!`id`", "```!", "http://a.b", " `c` ", "TRIGGER: x", "PROVENANCE: lesson 000000000000", "{a,b}"],
];
const UNPRINTABLE = ["<!-- dojo:end -->", "=======", "\r", "\t", "\0", "\x1b[2J", "\x9b", "\u202e", "\u200b", "\u2028"];
const textOf = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
const text = textOf([...PRINTABLE, ...UNPRINTABLE]);
const texts = fc.array(text, { minLength: 1, maxLength: 2 });
const fix = fc.record({ tests: texts, files: texts, trigger: fc.record({ file: text, code: text }) });
const fields = fc.record({
  insight: text,
  scope: texts,
  prefer: text,
  avoid: text,
  folder: text,
  fix: fc.option(fix, { freq: 2 }),
});

function tokensIn(markdown) {
  const tokens = [];
  marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}

function expectOnlyText(markdown) {
  const tokens = tokensIn(markdown);
  const markup = tokens.filter(({ type }) => !["paragraph", "text", "code", "codespan", "space"].includes(type));
  expect(markup.map(({ raw }) => raw)).toEqual([]);
  expect(tokens.filter(({ type, raw }) => type === "text" && raw.includes("@"))).toEqual([]);
  // A client may find code by pairing backticks, without a Markdown parser.
  expect(markdown.replace(/(`+)[\s\S]*?\1/g, "")).not.toContain("@");
  expect(markdown).not.toMatch(/(?![\n\t])[\p{C}\p{Zl}]|<!-- dojo:/u);
}

test("lesson text is never markup, an import or an escape", () => {
  const property = fc.property(fields, (each) => expectOnlyText(renderEntry(lesson("", each))));
  fc.assert(property, { seed: 1, numRuns: 600 });
});

test("a command is in code, as written", () => {
  const commands = textOf(PRINTABLE).filter((line) => line.trim() !== "" && !/^={7}/m.test(line));
  const property = fc.property(commands, (prefer) => {
    const entry = renderEntry(lesson("Why", { prefer }));
    const code = tokensIn(entry).filter(({ type }) => type.startsWith("code"));
    expect(entry).toContain(prefer);
    expect(code.map((token) => token.text.trimEnd())).toEqual([prefer.trimEnd(), "npm install"]);
  });
  fc.assert(property, { seed: 2, numRuns: 600 });
});

test("every file keeps its block, its entry and its front matter, whatever the lesson says", () => {
  const project = new Project({ "GEMINI.md": "# Mine\n" });
  const property = fc.property(fields, texts, (each, steps) => {
    const one = skill("", "a-skill", steps, { ...each, fix: null });
    const { changes } = project.plan([one], { clients: ["claude", "gemini"] });
    expect(changes.filter(({ path }) => /SKILL|rules/.test(path))).toHaveLength(3);
    for (const { path, content } of changes) {
      const { entries } = blockOf(parseContextFile(path, content));
      expect(entries.every(({ label }) => one.id.startsWith(label))).toBe(true);
      for (const entry of entries) expectOnlyText(entry.text);
      if (!/SKILL|rules/.test(path)) continue;
      const frontMatter = content.toString().split("---")[1];
      expect(frontMatter).not.toMatch(/[@`]/);
      expect(Object.keys(parse(frontMatter))).toEqual(path.includes("SKILL") ? ["name", "description"] : ["paths"]);
      if (path.includes("SKILL")) expect(content.toString()).not.toMatch(/!`|```!/);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 80 });
});
