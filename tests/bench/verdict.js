// Times a confirmed verdict for a fix that adds a test, against plain runs of the same suite, on each runner.
import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DOJO, median, scratch, sh, timeMs, write } from "./measure.js";

const RUNNERS = fileURLToPath(new URL("../live/runners/node_modules", import.meta.url));
const ROUNDS = 3;

const WAIT = (ms) => `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms})`;
const javascript = (script, header, test, one) => ({
  base: { "package.json": JSON.stringify({ scripts: { test: script } }) },
  source: (sign) => ({ "lib.js": `exports.add = (a, b) => a ${sign} b;\n` }),
  tests: (n, ms, added) => ({
    [`test/t${n}.test.js`]: [
      header,
      test("waits", WAIT(ms)),
      added && test("adds", 'require("assert").equal(require("../lib.js").add(1, 2), 3)'),
    ]
      .filter(Boolean)
      .join("\n"),
  }),
  plain: "npm test",
  single: one ?? "npm test -- test/t0.test.js",
});
const named = (word) => (name, body) => `${word}("${name}", () => { ${body}; });`;

const PROJECTS = {
  mocha: { ...javascript("mocha", "", named("it")), files: 50, waitMs: 400 },
  jest: javascript("jest", "", named("test")),
  vitest: javascript("vitest run --globals", "", named("test")),
  "node:test": javascript("node --test", 'const test = require("node:test");', named("test")),
  tape: javascript(
    "tape",
    'const test = require("tape");',
    (name, body) => `test("${name}", (t) => { ${body}; t.end(); });`,
  ),
  pytest: {
    base: { "pytest.ini": "[pytest]\npythonpath = .\n" },
    source: (sign) => ({ "lib.py": `def add(a, b):\n    return a ${sign} b\n` }),
    tests: (n, ms, added) => ({
      [`tests/test_t${n}.py`]: `import time, lib\ndef test_waits():\n    time.sleep(${ms / 1000})\n${added ? "def test_adds():\n    assert lib.add(1, 2) == 3\n" : ""}`,
    }),
    plain: "pytest",
    single: "pytest tests/test_t0.py",
  },
  go: {
    base: { "go.mod": "module app\n\ngo 1.20\n" },
    source: (sign) => ({ "p0/lib.go": `package p\nfunc add(a, b int) int { return a ${sign} b }\n` }),
    tests: (n, ms, added) => ({
      [`p${n}/t_test.go`]: `package p\nimport ("testing"; "time")\nfunc TestWaits(t *testing.T) { time.Sleep(${ms} * time.Millisecond) }\n${added ? "func TestAdds(t *testing.T) { if add(1, 2) != 3 { t.Fail() } }\n" : ""}`,
    }),
    plain: "go test -count=1 ./...",
    single: "go test -count=1 ./p0",
  },
  cargo: {
    base: { "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n' },
    source: (sign) => ({ "src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 { a ${sign} b }\n` }),
    tests: (n, ms, added) => ({
      [`tests/t${n}.rs`]: `#[test]\nfn waits() { std::thread::sleep(std::time::Duration::from_millis(${ms})) }\n${added ? "#[test]\nfn adds() { assert_eq!(app::add(1, 2), 3) }\n" : ""}`,
    }),
    plain: "cargo test",
    single: "cargo test --test t0",
  },
};
PROJECTS.tape.base["package.json"] = JSON.stringify({ scripts: { test: "tape 'test/*.js'", one: "tape" } });
PROJECTS.tape.single = "npm run one -- test/t0.test.js";

symlinkSync(RUNNERS, join(scratch, "node_modules"));
const variables = {
  PATH: `${RUNNERS}/.bin:${process.env.PATH}`,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  npm_config_update_notifier: "false",
};

function measure(name, { base, source, tests, plain, single, files = 20, waitMs = 200 }) {
  const root = join(scratch, name.replace(":", "-"));
  const put = (contents) => {
    for (const [path, text] of Object.entries(contents)) write(root, path, text);
  };
  const run = (line) => sh(`${line} 2>&1`, root, variables);
  const trial = (verdict, reused) => {
    const result = JSON.parse(sh(`"${process.execPath}" "${DOJO}" trial --json 2>/dev/null`, root, variables));
    if (result.verdict !== verdict || result.grid["old/old"].reused !== reused) throw new Error(JSON.stringify(result));
  };
  put({ ...base, ...source("-"), ".gitignore": "target\nCargo.lock\n__pycache__\n" });
  for (let n = 0; n < files; n++) put(tests(n, waitMs, false));
  run("git init -q; git add -A; git commit -qm first");
  run(plain);

  const times = { plain: [], single: [], known: [], unknown: [] };
  for (let round = 0; round <= ROUNDS; round++) {
    // Each round is a new patch, so that no evidence carries over and compiled runners have the change to build.
    put({ ...source(`+${" ".repeat(round)}`), ...tests(0, waitMs, true) });
    if (round === 0) {
      times.unknown.push(timeMs(() => trial("improved", false)));
      continue;
    }
    times.plain.push(timeMs(() => run(plain)));
    times.single.push(timeMs(() => run(single)));
    times.known.push(timeMs(() => trial("improved", true)));
  }
  return Object.fromEntries(Object.entries(times).map(([key, samples]) => [key, median(samples) / 1000]));
}

console.log("runner      plain  one file  allowed  baseline known   unknown, cold pool");
for (const [name, project] of Object.entries(PROJECTS)) {
  if (process.argv.length > 2 && !process.argv.includes(name)) continue;
  const { plain, single, known, unknown } = measure(name, project);
  const seconds = (value) => `${value.toFixed(2)} s`.padStart(8);
  const ratio = (value) => `${seconds(value)} ${(value / plain).toFixed(2)}x`;
  console.log(
    `${name.padEnd(9)}${seconds(plain)}  ${seconds(single)} ${seconds(plain + 12 * single + 2)}  ${ratio(known)}   ${ratio(unknown)}`,
  );
}
