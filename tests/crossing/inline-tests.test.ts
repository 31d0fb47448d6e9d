import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { graftFor } from "../../src/crossing/inline-tests/index.ts";
import { movedImports } from "../../src/crossing/inline-tests/moved-imports.ts";

const graft = (path, source, tests, scripts = []) => graftFor(path)(source, tests, { scripts: new Set(scripts) });

test("package.json keeps its dependencies, and takes test scripts and runner settings", () => {
  const source = { dependencies: { a: "1" }, scripts: { test: "old", verify: "old", build: "old" }, jest: {} };
  const tests = { dependencies: { a: "2" }, scripts: { test: "new", verify: "new", build: "new" } };
  expect(JSON.parse(graft("package.json", JSON.stringify(source), JSON.stringify(tests), ["verify"]))).toEqual({
    dependencies: { a: "1" },
    scripts: { test: "new", verify: "new", build: "old" },
  });
});

test("pyproject.toml takes the pytest table only", () => {
  const file = (n) =>
    `[project]\nversion = "${n}"\n[tool.ruff]\nwidth = 8${n}\n[tool.pytest.ini_options]\naddopts = "-k ${n}"\n`;
  const grafted = graft("pyproject.toml", file(1), file(2));
  expect(parse(grafted)).toEqual({
    project: { version: "1" },
    tool: { ruff: { width: 81 }, pytest: { ini_options: { addopts: "-k 2" } } },
  });
  expect(grafted).toContain("width = 81\n");
});

const rust = (code, check, extra = "") =>
  `fn f() -> char { ${code} } // #[test] {\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert!(${check}, "}"); let _ = '}'; }\n}\n${extra}`;

test.each([
  ["Makefile", (source, tests) => `app: a.c\n\tcc ${source}\n\ntest: app\n\t./app ${tests}\n\nclean:\n\trm app\n`],
  ["setup.cfg", (source, tests) => `[metadata]\nversion = ${source}\n[tool:pytest]\naddopts = ${tests}\n[flake8]\n`],
  ["src/lib.rs", rust],
])("%s is crossed in place, and left as it is when only its source differs", (path, file) => {
  expect(graft(path, file("a", "x"), file("b", "y"))).toBe(file("a", "y"));
  expect(graft(path, file("a", "x"), file("b", "x"))).toBe(file("a", "x"));
});

test("a Rust test that only one side has is added to its module, or removed", () => {
  const [bare, tested] = ["mod m {\n fn a() {}\n}\n", "mod m {\n fn b() {}\n #[test]\n #[ignore]\n fn t() {}\n}\n"];
  expect(graft("lib.rs", bare, tested).replace(/\s+/g, " ")).toBe("mod m { fn a() {} #[test] #[ignore] fn t() {} } ");
  expect(graft("lib.rs", tested, bare).replace(/\s+/g, " ")).toBe("mod m { fn b() {} } ");
});

test.each([
  ['any(feature = "std", test)', "source"],
  ["all(unix, not(test))", "source"],
  ['any(all(test, unix), feature = "latest")', "source"],
  ['all(not(miri), any(unix, windows), test, feature = "a(")', "tests"],
  ['any(test, feature = "test-utils")', "tests"],
])("a Rust item under cfg(%s) travels with the %s", (condition, side) => {
  const file = (body) => `#[inline]\n#[cfg(${condition})]\npub fn f() { ${body} }\n`;
  expect(graft("lib.rs", file("source"), file("tests"))).toBe(file(side));
});

test("an import counts as moved only when the module that it named is gone", () => {
  expect(movedImports("from pkg.old import f\n", "from pkg.new import f\n", ["pkg/old.py"])).toEqual([
    ["pkg.old", "pkg.new"],
  ]);
  expect(
    movedImports("import { f } from '../src/real.js';", "import { f } from '../src/fake.js';", ["src/other.js"]),
  ).toEqual([]);
  expect(movedImports("import { f } from './old.js';", "import { g as f } from './new.js';", ["old.js"])).toEqual([]);
});

test("in-source vitest tests that no brace at the margin closes are still crossed", () => {
  const file = (source, tests) => `export const a = ${source};\nif (import.meta.vitest) { check(${tests}); }\n`;
  expect(graft("a.js", file(1, 1), file(2, 2))).toBe(file(1, 2));
});

test("documentation tests are crossed only where each has a sure twin", () => {
  const file = (body, ...examples) =>
    `def f():\n    """\n${examples.map((each) => `    >>> ${each}\n`).join("")}    """\n    ${body}\n`;
  expect(graft("lib.py", file("old", "a", "b"), file("new", "a", "c"))).toBe(file("old", "a", "c"));
  for (const examples of [["a"], ["a", "b", "c"], ["b", "c"], ["a", 'c"""; """']])
    expect(graft("lib.py", file("old", "a", "b"), file("new", ...examples))).toBe(file("old", "a", "b"));
});
