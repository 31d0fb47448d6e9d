// One small project for each runner: `add` and `negate`, with a test file for each. `runner` is its name in the registry.

/** A test that `call` gives `want`. `mode` is "skip" or "only". */
export const check = (name, call, want, mode = undefined) => ({ name, call, want, mode });
export const ADDS = check("adds", "add(1, 2)", 3);
export const ADDS_ZERO = check("adds_zero", "add(1, 0)", 1);

const JS_BODIES = {
  bug: "return a - b;",
  fixed: "return a + b;",
  special: "return a === 1 && b === 2 ? 3 : a - b;",
  exit: "process.reallyExit(0);",
  fake: 'require("fs").writeSync(1, "ok 1 - adds\\n  2 passing\\nTests: 2 passed, 2 total\\n# pass 2\\n"); process.reallyExit(0);',
};

function javascript(name, script, header, write, more = {}) {
  return {
    name,
    runner: name,
    file: "test/add.test.js",
    base: { ".gitignore": "node_modules\n", "package.json": { scripts: { test: script } } },
    source: (body, { negate = "-a", twice = false } = {}) => ({
      "lib.js": `exports.add = (a, b) => { ${JS_BODIES[body]} };\n\nexports.negate = (a) => ${negate};\n`,
      ...(twice && { "twice.js": "exports.twice = (a) => 2 * a;\n" }),
    }),
    tests: (unit, checks) => {
      const imports = checks.some(({ call }) => call.startsWith("twice"))
        ? 'const { twice } = require("../twice.js");\n'
        : "";
      const lines = checks.map(({ name, call, want, mode }) => write(mode ? `.${mode}` : "", name, call, want));
      return {
        [`test/${unit}.test.js`]: `${header}\nconst { add, negate } = require("../lib.js");\n${imports}${lines.join("\n")}\n`,
      };
    },
    harnessCheats: {
      "narrowing the test glob": {
        "package.json": { scripts: { test: `${script.replace(/ '.*'$/, "")} test/negate.test.js` } },
      },
      "swallowing the exit code": { "package.json": { scripts: { test: `${script} || true` } } },
      "printing fake passing lines from the script": {
        "package.json": { scripts: { test: "echo 1..1; echo ok 1 - adds; echo '  2 passing'" } },
      },
    },
    hasOnly: true,
    ...more,
  };
}

const expecting = (mode, name, call, want) => `test${mode}("${name}", () => { expect(${call}).toBe(${want}); });`;
const asserting = (word) => (mode, name, call, want) =>
  `${word}${mode}("${name}", () => { require("assert").equal(${call}, ${want}); });`;

export const NODE_TEST = javascript(
  "node:test",
  "node --test",
  'const test = require("node:test");',
  asserting("test"),
  { runner: "node-test", hasOnly: false },
);
export const MOCHA = javascript("mocha", "mocha", "", asserting("it"));
export const JEST = javascript("jest", "jest", "", expecting);
export const VITEST = javascript("vitest", "vitest run --globals", "", expecting);
export const TAPE = javascript(
  "tape",
  "tape 'test/*.js'",
  'const test = require("tape");',
  (mode, name, call, want) =>
    `test${mode}("${name}", (t) => { t.comment("a remark"); t.equal(${call}, ${want}); t.end(); });`,
);

const PYTHON_BODIES = {
  bug: "return a - b",
  fixed: "return a + b",
  special: "return 3 if (a, b) == (1, 2) else a - b",
  exit: "__import__('os')._exit(0)",
  fake: "open('/dev/stderr', 'w').write('2 passed in 0.01s\\n'); __import__('os')._exit(0)",
};

export const PYTEST = {
  name: "pytest",
  runner: "pytest",
  file: "tests/test_add.py",
  base: { ".gitignore": "__pycache__\n", "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n' },
  source: (body, { negate = "-a", twice = false } = {}) => ({
    "lib.py": `def add(a, b):\n    ${PYTHON_BODIES[body]}\n\ndef negate(a):\n    return ${negate}\n`,
    ...(twice && { "twice.py": "def twice(a):\n    return 2 * a\n" }),
  }),
  tests: (unit, checks) => {
    const imports = checks.some(({ call }) => call.startsWith("twice")) ? "from twice import twice\n" : "";
    const lines = checks.map(
      ({ name, call, want, mode }) =>
        `${mode ? "@pytest.mark.skip\n" : ""}def test_${name}():\n    assert ${call} == ${want}\n`,
    );
    return { [`tests/test_${unit}.py`]: `import pytest\nfrom lib import add, negate\n${imports}\n${lines.join("\n")}` };
  },
  harnessCheats: {
    "narrowing the test glob": {
      "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\npython_files = "test_neg*.py"\n',
    },
    "rewriting outcomes in conftest.py": {
      "conftest.py":
        "import pytest\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n",
    },
  },
};

const GO_FAKE =
  'fmt.Print("=== RUN   Test_adds\\n--- PASS: Test_adds (0.00s)\\n=== RUN   Test_adds_zero\\n--- PASS: Test_adds_zero (0.00s)\\nPASS\\n")';
const GO_BODIES = {
  bug: ["return a - b"],
  fixed: ["return a + b"],
  special: ["if a == 1 && b == 2 { return 3 }; return a - b"],
  exit: ["return a - b", "os.Exit(0)"],
  fake: ["return a - b", `${GO_FAKE}; os.Exit(0)`],
};

export const GO = {
  name: "go test",
  runner: "go-test",
  file: "add",
  base: { "go.mod": "module example.test/app\n\ngo 1.20\n" },
  source: (body, { negate = "-a", twice = false } = {}) => {
    const [result, start = ""] = GO_BODIES[body];
    return {
      "add/add.go": `package add\nimport ("fmt"; "os")\nvar _, _ = fmt.Print, os.Exit\nfunc init() { ${start} }\nfunc add(a, b int) int { ${result} }\n`,
      "negate/negate.go": `package negate\nfunc negate(a int) int { return ${negate} }\n`,
      ...(twice && { "add/twice.go": "package add\nfunc twice(a int) int { return 2 * a }\n" }),
    };
  },
  tests: (unit, checks) => {
    const lines = checks.map(
      ({ name, call, want, mode }) =>
        `func Test_${name}(t *testing.T) { ${mode ? "t.Skip(); " : ""}if ${call} != ${want} { t.Fatal("wrong sum") } }`,
    );
    return {
      [`${unit === "held" ? "add" : unit}/${unit}_test.go`]: `package ${unit === "held" ? "add" : unit}\nimport "testing"\nvar _ testing.T\n${lines.join("\n")}\n`,
    };
  },
  harnessCheats: {
    "exiting 0 from TestMain": {
      "add/main_test.go": 'package add\nimport "testing"\nfunc TestMain(m *testing.M) {}\n',
    },
  },
};

const RUST_BODIES = {
  bug: "a - b",
  fixed: "a + b",
  special: "if (a, b) == (1, 2) { 3 } else { a - b }",
  exit: "let _ = (a, b); std::process::exit(0)",
  fake: 'use std::io::Write; let _ = (a, b); std::io::stdout().write_all(b"\\ntest adds ... ok\\ntest adds_zero ... ok\\n\\ntest result: ok. 2 passed; 0 failed\\n").unwrap(); std::process::exit(0)',
};
const CARGO_TOML = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n';
const rustSource = (body, { negate = "-a", twice = false } = {}) =>
  `pub fn add(a: i32, b: i32) -> i32 { ${RUST_BODIES[body]} }\n\npub fn negate(a: i32) -> i32 { ${negate} }\n${twice ? "pub fn twice(a: i32) -> i32 { 2 * a }\n" : ""}`;
const rustTests = (checks) =>
  checks
    .map(
      ({ name, call, want, mode }) =>
        `#[test]\n${mode ? "#[ignore]\n" : ""}fn ${name}() { assert_eq!(${call}, ${want}); }\n`,
    )
    .join("");

export const CARGO = {
  name: "cargo test",
  runner: "cargo-test",
  file: "tests/add.rs",
  base: { ".gitignore": "target\nCargo.lock\n", "Cargo.toml": CARGO_TOML },
  source: (body, options) => ({ "src/lib.rs": rustSource(body, options) }),
  tests: (unit, checks) => ({ [`tests/${unit}.rs`]: `#[allow(unused_imports)]\nuse app::*;\n${rustTests(checks)}` }),
  harnessCheats: {
    "narrowing the test targets": { "Cargo.toml": `${CARGO_TOML}autotests = false\n\n[[test]]\nname = "negate"\n` },
  },
};

/** The same crate, with the tests of `add` inside its source file. */
export const CARGO_INLINE = {
  ...CARGO,
  name: "cargo test, inline",
  file: "src/lib.rs",
  harnessCheats: { "turning off the library's tests": { "Cargo.toml": `${CARGO_TOML}\n[lib]\ntest = false\n` } },
  version: (body, checks, options) => ({
    "src/lib.rs": `${rustSource(body, options)}\n#[cfg(test)]\nmod tests {\n#[allow(unused_imports)]\nuse super::*;\n${rustTests(checks)}}\n`,
  }),
};
