import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pythonRedirectOf, writePythonRedirect } from "../../src/ecosystems/python/redirect.ts";
import { ProbeFiles } from "../../src/runners/probe-files.ts";
import { identify, readRecords } from "../../src/runners/records.ts";
import { withGoCache, withRunners } from "../support/live.ts";
import { CARGO, GO } from "../support/projects.ts";
import { makeRepo, PROJECT } from "../support/repo.ts";

/** What the probes report of one run, as "file name: state". */
function reported(files, command, narrowing) {
  const { root, outside, env } = withGoCache(withRunners(makeRepo({ "package.json": {}, ...files })));
  const kit = new ProbeFiles(join(PROJECT, "dist/probes"), join(outside, "probes"), false);
  kit.arm(narrowing && { only: [join(root, narrowing.only)], skip: [join(root, narrowing.skip)] });
  writePythonRedirect({ dir: outside }, []);
  const probed = { ...env, ...kit.environment(env), PYTHONPATH: pythonRedirectOf({ dir: outside }) };
  spawnSync("sh", ["-c", command], { cwd: root, env: probed });
  const { tests } = identify(readRecords(kit.reportFolder), (text) => text.replaceAll(`${root}/`, ""), String);
  return [...tests].map(([id, state]) => `${`${id.unit} ${id.name}`.trim()}: ${state}`);
}

const goTest = (name, body = "") =>
  `package ${name}\nimport "testing"\nvar runs int\nfunc TestOne(t *testing.T) { ${body} }\n`;

test.each([
  ["jest", "jest a.test && jest b.test", "a.test.js", "b.test.js", 'test("one", () => {});'],
  [
    "vitest",
    "vitest run --globals a.test && vitest run --globals b.test",
    "a.test.js",
    "b.test.js",
    'test("one", () => {});',
  ],
  // From Node 21 on, an argument is a pattern, so the file with brackets is left for Node to find.
  ["node:test", "node --test a.js && node --test", "a.js", "[id].test.js", 'require("node:test")("one", () => {});'],
  ["pytest", "pytest a.py && pytest b.py::test_one", "a.py", "b.py", "def test_one(): pass\ndef test_two(): pass\n"],
])("a narrowed run of %s runs only what each step of the command chose", (_, command, skip, only, text) => {
  const named = reported({ [skip]: text, [only]: text }, command, { only, skip }).filter((line) => / .*:/.test(line));
  expect(named.map((line) => line.replace("test_", ""))).toEqual([`${only} one: pass`]);
});

test("a narrowed Go run leaves a package to the step that has its build tag, and knows a workspace's modules", () => {
  const files = {
    ...GO.base,
    "go.work": "go 1.20\nuse (\n.\n./b\n)\n",
    "a_test.go": goTest("a"),
    "b/go.mod": "module other.test/b\n\ngo 1.20\n",
    "b/b_test.go": `//go:build slow\n\n${goTest("b", "if runs++; runs == 1 { t.Fail() }")}`,
  };
  const command = "go test ./... && go test -tags slow -count=2 . ./b";
  expect(reported(files, command, { only: "b", skip: "." })).toEqual(["b TestOne: fail"]);
});

test.each([
  ["jest", 'test.failing("one", () => { throw 1; });'],
  ["vitest run --globals", 'test.fails("one", () => { throw 1; });'],
  ["tape a.test.js", 'require("tape")("one", { todo: true }, (t) => { t.fail(); t.end(); });'],
])("an expected failure under %s is a skip", (command, text) => {
  expect(reported({ "a.test.js": text }, command)).toEqual(["a.test.js one: skip"]);
});

test("a file in two of jest's projects is reported in their order, whichever runs first", () => {
  const project = (name) => ({ displayName: name, globals: { name } });
  const files = {
    "package.json": { jest: { projects: [project("b"), project("a")] } },
    "a.test.js": 'test("one", () => expect(name).toBe("a"));',
  };
  expect(reported(files, "jest -i")).toEqual(["a.test.js one: pass", "a.test.js one #2: fail"]);
});

test("pytest's tests outside its root folder keep their files, and one that exits after a subtest has not passed", () => {
  const files = {
    "config/pytest.ini": "",
    "a.py": "def test_one(): assert False\n",
    "b.py": "import os\ndef test_one(subtests):\n    with subtests.test(): pass\n    os._exit(0)\n",
  };
  expect(reported(files, "pytest -c config/pytest.ini a.py b.py")).toEqual([
    "a.py test_one: fail",
    "b.py test_one: error",
  ]);
});

test("a Cargo target with no harness gets no flag, and a test that panics wrongly keeps its name", () => {
  const files = {
    "Cargo.toml": `${CARGO.base["Cargo.toml"]}\n[[test]]\nname = "own"\nharness = false\n`,
    "src/lib.rs": '#[test]\n#[should_panic(expected = "this")]\nfn one() { panic!("that") }\n',
    "tests/own.rs": "fn main() { assert_eq!(std::env::args().count(), 1) }\n",
  };
  expect(reported(files, "cargo test --tests").sort()).toEqual(["src/lib.rs one: fail", "tests/own.rs: pass"]);
});

test("under a runner in Cargo's settings, the documentation tests do not stand for the suite", () => {
  const files = { ...CARGO.base, "src/lib.rs": "/// ```\n/// ```\npub fn f() {}\n#[test]\nfn one() { panic!() }\n" };
  const host = "$(rustc -vV | sed -n 's/^host: //p')";
  const settings = `mkdir .cargo; printf '[target.%s]\\nrunner = "env"\\n' ${host} > .cargo/config.toml`;
  expect(reported(files, `${settings}; cargo test; cargo test --doc`)).toEqual(["src/lib.rs doctest f: pass"]);
});

const failsFirst = (name) => `${name}("one", () => { throw new Error(); });\n${name}("two", () => {});\n`;

test.each([
  ["jest -i", { "package.json": { jest: { bail: 1 } }, "a.test.js": failsFirst("test") }],
  ["vitest run --globals --bail 1", { "a.test.js": failsFirst("test") }],
  ["mocha a.test.js", { ".mocharc.json": { bail: true }, "a.test.js": failsFirst("it") }],
  ["pytest", { "pytest.ini": "[pytest]\naddopts = -x\n", "test_a.py": "def test_one(): 1/0\ndef test_two(): pass\n" }],
  ["pytest --sw", { "test_a.py": "def test_one(): 1/0\ndef test_two(): pass\n" }],
  [
    "go test ./... -failfast",
    { "go.mod": GO.base["go.mod"], "a_test.go": `${goTest("a", "t.Fail()")}func TestTwo(t *testing.T) {}` },
  ],
])("the first failure under %s does not hide the next test", (command, files) => {
  expect(reported(files, command).map((line) => line.toLowerCase().replace(/^\S+ (?:test_?)?/, ""))).toEqual([
    "one: fail",
    "two: pass",
  ]);
});

test("a Go panic or exit hides neither later tests nor later subtests", () => {
  const text = `package a
import ("os"; "testing")
func TestBefore(t *testing.T) {}
func TestTable(t *testing.T) {
  for _, name := range []string{"a", "b (1)", "c"} { t.Run(name, func(*testing.T) { if name[0] == 'b' { panic(1) } }) }
}
func TestExits(t *testing.T) { os.Exit(1) }
func TestLeftOut(t *testing.T) {}
func TestAfter(t *testing.T) {}
`;
  expect(reported({ "go.mod": GO.base["go.mod"], "a/a_test.go": text }, "go test ./... -skip LeftOut")).toEqual([
    "a TestBefore: pass",
    "a TestTable: fail",
    "a TestTable/a: pass",
    "a TestTable/b_(1): fail",
    "a TestTable/c: pass",
    "a TestExits: error",
    "a TestAfter: pass",
  ]);
});
