import { expect, test } from "vitest";
import { crossed } from "../support/crossing.ts";

/** Edits each of `tests` and `source` by a blank line, and expects only the first to count as tests. */
async function expectTests({ others = {}, tests, source }, command = undefined) {
  const edited = Object.entries({ ...tests, ...source }).map(([path, text]) => [path, `${text}\n\n`]);
  const { testFiles } = await crossed({ ...others, ...tests, ...source }, Object.fromEntries(edited), command);
  expect(testFiles.sort()).toEqual(Object.keys(tests).sort());
}

test("in JavaScript and Python, the content settles a doubtful name", () =>
  expectTests({
    tests: {
      "a-spec.js": 'describe("a", () => {});',
      "shared-tests.js": "module.exports = (t) => t.equal(1, 1);",
      "b_test.ts": 'import assert from "node:assert";\nexport const same = assert.equal;',
      "script-test.js": 'if (require("./lib").n !== 2) throw new Error();',
      "broken-spec.js": "export const = 1",
      "a_test.py": "def test_a(): pass",
      "b_spec.py": "import lib\nassert lib.n == 2",
      "shared_tests.py": "class Mixin:\n    def same(self): self.assertEqual(1, 1)",
    },
    source: {
      "src/openapi-spec.js": "exports.n = /a/.test('a');",
      "src/spec.ts": "export interface Spec {}",
      "src/sort-tests.ts": "export const sort = (tests) => tests.sort();",
      "pkg/spec.py": "def parse(text):\n    assert text\n    return text",
      "pkg/ab_test.py": "def split(n): return n % 2",
    },
  }));

test("in Go, only test files, their data and their helpers are tests", () =>
  expectTests({
    others: {
      "main.go": 'package main\nimport "app/mocks"',
      "b_test.go": 'package main\nimport "app/internal/testutil"',
    },
    tests: {
      "spec_test.go": "package main",
      "testdata/a.go": "package a",
      "same/same.go": 'package same\nimport "testing"\nfunc Same(t testing.TB) {}',
      "internal/testutil/want.go": "package testutil\nconst Want = 1",
    },
    source: {
      "spec.go": "package main // no testing.T here",
      "test.go": "package main",
      "spec/parse.go": "package spec",
      "mocks/server.go": "package mocks",
    },
  }));

test("in Rust, a file is a test by its folder or by how it is declared", () =>
  expectTests({
    others: {
      "Cargo.toml": '[[test]]\nname = "a"\npath = "checks/a.rs"',
      "src/lib.rs": `pub mod spec; pub mod testing; mod inner; mod test_a;
        #[cfg(all(test, unix))] pub(crate)\nmod helper;
        wrap! { #[cfg(test)] mod wrapped; }
        #[cfg(test)] mod outer { mod nested; include!("pasted.rs"); }
        #[cfg(test)] #[path = "fake.rs"] mod clock;
        #[cfg(not(test))] mod clock;`,
    },
    tests: {
      "tests/common/mod.rs": "",
      "benches/a.rs": "",
      "checks/a.rs": "",
      "src/helper.rs": "",
      "src/helper/deep.rs": "",
      "src/wrapped.rs": "",
      "src/outer/nested.rs": "",
      "src/pasted.rs": "",
      "src/fake.rs": "",
      "src/inner.rs": "#![cfg(test)]",
      "src/test_a.rs": "#[test] fn a() {}",
      "src/undeclared_tests.rs": "",
    },
    source: { "src/spec.rs": "#[cfg(test)] mod tests {}", "src/testing/mod.rs": "", "src/clock.rs": "" },
  }));

test("a program that the command runs is a test only if it is named like a check", () =>
  expectTests(
    { tests: { "selftest.js": "" }, source: { "latest.js": "", "inspect.js": "" } },
    "node selftest.js && node latest.js && node inspect.js",
  ));

test("a page is a test where examples that may run have changed", async () => {
  const fenced = (tag, ...codes) => codes.map((code) => `\`\`\`${tag}\n${code}\n\`\`\`\n`).join("\n");
  const pages = {
    "README.md": [fenced("", "a"), fenced("rust", "new", "b")],
    "indented.md": ["    a\n", "    b\n"],
    "usage.rst": [">>> 1\n1\n", ">>> 0\n0\n\n>>> 1\n2\n"],
    "prose.md": [`a\n${fenced("", "a")}${fenced("sh", "a")}`, `b\n${fenced("", "a")}${fenced("sh", "b")}`],
    "help.md": [fenced("", "a"), fenced("", "b")],
    "longer.txt": [">>> 1\n1\n", ">>> 1\n1\n>>> 2\n2\n"],
  };
  const lib = `#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
    #[cfg_attr(doctest, doc = include_str!("../indented.md"))] struct A;
    doc_comment::doctest!("../prose.md");
    const HELP: &str = include_str!("../help.md");`;
  const side = (at) => Object.fromEntries(Object.entries(pages).map(([path, texts]) => [path, texts[at]]));
  const { testFiles } = await crossed({ "src/lib.rs": lib, ...side(0) }, side(1));
  expect(testFiles).toEqual(["README.md", "indented.md", "usage.rst"]);
});

test.each([
  ["node --test", false],
  ["mocha", true],
  ["pytest", true],
])("under %s, all old tests run beside the new source: %s", async (command, expected) => {
  const files = (n) => ({ "lib.js": `${n}`, "test/a.js": `${n}` });
  expect((await crossed(files(1), files(2), command)).needsAllOldTests).toBe(expected);
});
