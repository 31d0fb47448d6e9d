import { expect, test } from "vitest";
import { ANYWHERE, API, Project, SQL } from "./support.ts";

const BEGIN = "<!-- dojo:begin -->\n";
const END = "<!-- dojo:end -->\n";

test.each([
  ["a plain file", "# Mine\n"],
  ["no final newline", "# Mine"],
  ["blank lines at the end", "# Mine\n\n\n"],
  ["an empty file", ""],
  ["a BOM alone", "\ufeff"],
  ["a BOM and CRLF", "\ufeff# Mine\r\n\r\ntext\r\n"],
  ["CRLF without a final newline", "# Mine\r\ntext"],
  ["mixed line endings", "a\r\nb\n"],
  ["Latin-1", Buffer.from("caf\xe9\xa0\n", "latin1")],
  ["markers in a fence", `~~~\n${BEGIN}${END}~~~\n`],
  ["a fence in a list", "1. ```sh\n   make\n   ```\n"],
])("adding and removing a block restores %s", (_, content) => {
  const original = Buffer.from(content);
  const project = new Project({ "AGENTS.md": original });
  project.write([ANYWHERE]);
  expect(project.holders(ANYWHERE)).toEqual(["AGENTS.md"]);
  expect(project.bytes("AGENTS.md").subarray(0, original.length)).toEqual(original);
  expect(project.plan([ANYWHERE]).changes).toEqual([]);
  project.withdrawAll();
  expect(project.bytes("AGENTS.md")).toEqual(original);
});

test("a block stays where the user moved it, and takes the file's line endings", () => {
  const project = new Project({ "AGENTS.md": `top\n\n${BEGIN}${END}\nbottom`.replaceAll("\n", "\r\n") });
  project.write([ANYWHERE, SQL]);
  expect(project.read("AGENTS.md")).toMatch(/^top\r\n\r\n<!-- dojo:begin.*Lint.*dojo:end -->\r\n\r\nbottom$/s);
  expect(project.read("AGENTS.md")).not.toMatch(/(?<!\r)\n/);
  project.withdrawAll();
  expect(project.read("AGENTS.md")).toBe("top\r\n\r\nbottom");
});

test.each([
  [`a\n${BEGIN}`, "AGENTS.md:2: dojo's block has no <!-- dojo:end -->"],
  [END, "AGENTS.md:1: dojo's block ends without having begun"],
  [BEGIN + END + BEGIN + END, "AGENTS.md:3: there is another marker"],
  [`${BEGIN}<<<<<<< HEAD\na\n=======\n>>>>>>> b\n${END}`, "AGENTS.md:1: dojo's block holds a merge conflict"],
  [`${BEGIN}TRIGGER: x\n${END}`, "entry 1 of dojo's block names no lesson"],
  ["a\n```\n", "AGENTS.md:2: this code fence never closes"],
  [Buffer.from("\ufeff# Mine", "utf16le"), "AGENTS.md is UTF-16"],
  [Buffer.from(BEGIN + END, "utf16le"), "AGENTS.md is UTF-16"],
])("a file that cannot be edited safely stops the write: %#", (content, message) => {
  const project = new Project({ "AGENTS.md": content });
  expect(() => project.write([ANYWHERE, API])).toThrow(
    expect.objectContaining({ code: "bad_context", message: expect.stringContaining(message) }),
  );
  expect(project.paths()).toEqual(["AGENTS.md", "src/api/a.ts"]);
});
