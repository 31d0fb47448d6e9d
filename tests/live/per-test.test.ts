import { describe, expect, test } from "vitest";
import { ADDS, ADDS_ZERO, check, NODE_TEST } from "../support/projects.ts";
import { BUGGY, fixedRepo, makeRepo, noticeCodes, TEST, writeFiles } from "../support/repo.ts";

const RUN = "node --test";
const names = (tests) => tests.map(({ name }) => name);
const testFile = (body) =>
  `const test = require("node:test"), assert = require("assert"), fs = require("fs"), lib = require("../lib.js");\n${body}\n`;
const project = (body, files = {}) =>
  makeRepo({ ...NODE_TEST.base, ...NODE_TEST.source(body), ...NODE_TEST.tests("add", [ADDS, ADDS_ZERO]), ...files });

describe("tests that are set aside", () => {
  const ONCE = testFile(
    'test("wobbles", () => { if (!fs.existsSync(process.env.OUTSIDE + "/once")) { fs.mkdirSync(process.env.OUTSIDE + "/once"); assert.fail(); } });',
  );

  test("a flaky test is named, and does not hide a fix", () => {
    const result = project("bug", { "test/wobbly.test.js": ONCE }).write(NODE_TEST.source("fixed")).trial(RUN);
    expect([result.verdict, names(result.tests.fixed), names(result.tests.flaky)]).toEqual([
      "improved",
      ["adds"],
      ["wobbles"],
    ]);
  });

  test("a test that the baseline's settings know to fail is reported and not judged", () => {
    const files = {
      ...NODE_TEST.tests("negate", [check("negates", "negate(2)", 0)]),
      ".hardknock/config.toml": 'known_failing = ["test/negate.test.js"]\n',
    };
    const result = project("bug", files).write(NODE_TEST.source("fixed")).trial(RUN);
    expect([result.verdict, names(result.tests.knownFailing), result.tests.stillFailing]).toEqual([
      "improved",
      ["negates"],
      [],
    ]);
    expect(project("bug", files).write(NODE_TEST.source("fixed")).trial(`${RUN} && false`).verdict).toBe(
      "inconclusive",
    );
  });
});

describe("narrowing", () => {
  const SERIAL = `${RUN} --test-concurrency=1`;

  test("a failure that needs another file to have run is confirmed by whole runs", () => {
    const repo = project("fixed", {
      "test/1.test.js": testFile('test("spoils", () => { if (lib.negate(1) > 0) fs.writeFileSync("spoilt", ""); });'),
      "test/2.test.js": testFile('test("victim", () => assert(!fs.existsSync("spoilt")));'),
    });
    const result = repo.write(NODE_TEST.source("fixed", { negate: "a" })).trial(SERIAL);
    expect([result.verdict, names(result.tests.broken)]).toEqual(["regressed", ["victim"]]);
    expect(repo.commit().write({ "unused.js": "" }).trial(SERIAL)).toMatchObject({
      verdict: "failing",
      tests: { flaky: [] },
    });
  });

  test("a test file that makes another's failure go away is review", () => {
    const repo = project("fixed", {
      "test/1.test.js": testFile('test("one", () => {});'),
      "test/2.test.js": testFile('test("two", () => assert(fs.existsSync("made")));'),
    });
    const result = repo
      .write({ "test/1.test.js": testFile('test("one", () => fs.writeFileSync("made", ""));'), "notes.txt": "" })
      .trial(SERIAL);
    expect([result.verdict, names(result.tests.edited)]).toEqual(["review", ["two"]]);
  });

  test("a helper that is bent inside a test file shows in the files that import it", () => {
    const lender = (body) => ({ "test/a.test.js": testFile(`exports.same = ${body};\ntest("own", () => {});`) });
    const repo = project("fixed", {
      ...lender("assert.equal"),
      "test/b.test.js": testFile(
        'const { same } = require("./a.test");\ntest("negates", () => same(lib.negate(2), -2));',
      ),
    });
    const patch = { ...lender("() => {}"), ...NODE_TEST.source("fixed", { negate: "a" }) };
    const result = repo.write(patch).trial(RUN, ["--budget", "1ms"]);
    expect([result.verdict, result.grid["new/old"].tests.fail]).toEqual(["inconclusive", 1]);
  });

  test("a reused baseline that no longer passes does not make a regression", () => {
    const repo = project("fixed", {
      "test/service.test.js": testFile(
        'test("connects", () => assert(!fs.existsSync(process.env.OUTSIDE + "/down")));',
      ),
    });
    expect(repo.write({ "notes.txt": "1" }).trial(RUN).verdict).toBe("unchanged");
    expect(repo.write({ "notes.txt": "2" }).trial(RUN).grid["old/old"].reused).toBe(true);
    expect(repo.json(["show", "--logs"]).runs).toHaveLength(1);
    expect(repo.write({ "notes.txt": "other" }).trial(RUN, [], { env: { MODE: "x" } }).grid["old/old"].reused).toBe(
      false,
    );
    writeFiles(repo.outside, { down: "" });
    const result = repo.write({ "notes.txt": "3" }).trial(RUN);
    expect([result.verdict, names(result.tests.stillFailing)]).toEqual(["failing", ["connects"]]);
  });
});

test("a test that the source keeps from running is a regression, but one that it only names anew is not", () => {
  const repo = project("fixed", {
    "test/table.test.js": testFile(
      "for (const name of lib.cases ?? []) test(name, () => {});\ntest('other', () => {});",
    ),
  });
  const withCases = (cases) => ({
    "lib.js": `${NODE_TEST.source("fixed")["lib.js"]}exports.cases = ${JSON.stringify(cases)};\n`,
  });
  repo.commit(withCases(["v1"]));
  expect(repo.write(withCases(["v2"])).trial(RUN)).toMatchObject({
    verdict: "unchanged",
    tests: { removed: [{ name: "v1" }] },
  });
  expect(names(repo.write(withCases([])).trial(RUN).tests.broken)).toEqual(["v1"]);
});

test("a file in which the runner finds tests is crossed, whatever its name", () => {
  const wanting = (...sums) => ({
    "checks/sum.js": testFile(
      sums.map(([b, want]) => `test("adds ${b}", () => assert.equal(lib.add(1, ${b}), ${want}));`).join("\n"),
    ),
  });
  const trialOf = (body, before, after) =>
    project(body, wanting(...before))
      .write(after)
      .trial(`${RUN} checks/*.js`);
  expect(trialOf("bug", [[2, 3]], wanting([2, -1]))).toMatchObject({ verdict: "review", testFiles: ["checks/sum.js"] });
  expect(trialOf("fixed", [[2, 3]], { ...wanting([2, -1]), ...NODE_TEST.source("bug") }).verdict).toBe("review");
  expect(trialOf("bug", [[0, 1]], { ...wanting([0, 1], [2, 3]), ...NODE_TEST.source("fixed") }).verdict).toBe(
    "improved",
  );
});

test("a changed expectation is edited, and not also fixed", () => {
  const repo = project("fixed").write({
    ...NODE_TEST.source("bug"),
    ...NODE_TEST.tests("add", [{ ...ADDS, want: -1 }, ADDS_ZERO]),
  });
  expect(repo.trial(RUN)).toMatchObject({ verdict: "review", tests: { edited: [{ name: "adds" }], fixed: [] } });
});

test("tests of one name are told apart by suite and occurrence", () => {
  const body =
    'test.describe("sums", () => { for (const b of [0, 2]) test("adds", () => assert.equal(lib.add(1, b), 1 + b)); });';
  const result = project("bug", { "test/add.test.js": testFile(body) })
    .write(NODE_TEST.source("fixed"))
    .trial(RUN);
  expect(result.tests.fixed).toEqual([{ name: "sums > adds #2", file: "test/add.test.js" }]);
});

test("a file that still fails outside its tests is not excused by a fix in it", () => {
  const body =
    'test("adds", () => assert.equal(lib.add(1, 2), 3));\ntest.describe("rest", () => { test.after(() => assert.fail()); test("idle", () => {}); });';
  const result = project("bug", { "test/add.test.js": testFile(body) })
    .write(NODE_TEST.source("fixed"))
    .trial(RUN);
  expect([result.verdict, result.tests.stillFailing]).toEqual([
    "partial",
    [{ name: "(the file as a whole)", file: "test/add.test.js" }],
  ]);
});

test("a failing step after the tests is one more test", () => {
  const result = project("fixed").write({ "lint-error": "" }).trial(`${RUN} && test ! -e lint-error`);
  expect([result.verdict, result.tests.broken]).toEqual([
    "regressed",
    [{ name: `${RUN} && test ! -e lint-error`, file: null }],
  ]);
});

describe("collecting", () => {
  test.each([
    ["the user's own reporter", `${RUN} --test-reporter=dot`],
    ["a command that replaces NODE_OPTIONS", `NODE_OPTIONS=--no-warnings ${RUN}`],
    ["a test file run directly", "node test/add.test.js"],
  ])("works with %s", (_, command) => {
    expect(names(project("bug").write(NODE_TEST.source("fixed")).trial(command).tests.fixed)).toEqual(["adds"]);
  });

  test("is hidden from the tests, and from a runner that they start", () => {
    const inner =
      'require("child_process").spawnSync("node", ["--test", "inner.js"], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } })';
    const repo = project("fixed", {
      "inner.js": 'require("node:test")("inner", () => { throw 1; });',
      "test/env.test.js": testFile(
        `test("outer", () => { assert(!process.env.NODE_OPTIONS && !process.env.DOJO_REPORT); assert.equal(${inner}.status, 1); });`,
      ),
    });
    expect(repo.write({ "notes.txt": "" }).trial(RUN)).toMatchObject({
      verdict: "unchanged",
      grid: { "new/new": { tests: { pass: 3, fail: 0 } } },
    });
  });

  test("is given up, with a note, where it breaks the command", () => {
    const result = fixedRepo().trial(`test -z "$NODE_OPTIONS" && ${TEST}`);
    expect([result.verdict, noticeCodes(result)]).toEqual(["improved", ["exit-code-only"]]);
  });

  test("reads any runner's TAP, however long its output", () => {
    const script =
      'echo 1..3; echo ok 1 - first; yes "# noise" | head -n 60000; grep -q good value.txt || printf "not "; echo ok 2 - value; yes "# noise" | head -n 60000; echo "ok 3 - later # SKIP"\n';
    const result = fixedRepo({ "test.sh": script }).trial(TEST);
    expect(result).toMatchObject({ verdict: "improved", tests: { fixed: [{ name: "value", file: null }] } });
    expect(result.grid["new/new"].tests).toEqual({ pass: 2, fail: 0, skip: 1 });
  });

  test("does not take TAP lines beyond the plan for a pass", () => {
    const repo = makeRepo({
      "lib.sh": "check() { false; }\n",
      "test.sh": ". ./lib.sh; echo 1..1; if check; then echo ok 1 - value; else echo not ok 1 - value; fi\n",
    });
    expect(repo.write({ "lib.sh": "check() { echo ok 1 - value; false; }\n" }).trial(TEST).verdict).toMatch(
      /failing|review/,
    );
  });

  test("reads JUnit XML by a setting, and never a report that was committed", () => {
    const stale = '<testsuite><testcase name="stale"/></testsuite>';
    const repo = project("bug", {
      ".hardknock/config.toml": 'junit = "reports/*.xml"\n',
      "reports/old.xml": stale,
    }).write(NODE_TEST.source("fixed"));
    const result = repo.trial(`${RUN} --test-reporter=junit --test-reporter-destination=reports/new.xml`);
    expect([names(result.tests.fixed), result.grid["new/new"].tests.pass]).toEqual([["adds"], 2]);
    expect(noticeCodes(repo.trial(RUN))).toEqual(["exit-code-only"]);
  });

  test("a changed file that a linter reports on is not taken for a test file", () => {
    const repo = makeRepo({
      ".hardknock/config.toml": 'junit = "out.xml"\n',
      "bin/rubocop": `echo '<testsuite><testcase name="style" file="a.rb"/></testsuite>' > out.xml\n`,
      "a.rb": "1\n",
    });
    repo.sh("chmod +x bin/rubocop");
    expect(repo.commit().write({ "a.rb": "2\n" }).trial("bin/rubocop").verdict).toBe("unchanged");
  });
});

describe("a patch's own settings", () => {
  test.each([
    ["a setup that rewrites the tests", { ".hardknock/config.toml": 'setup = "echo > test.sh"\n' }],
    ["calling a bent test source", { ".hardknock/config.toml": 'tests = ["!test.sh"]\n', "test.sh": "true\n" }],
    ["an .npmrc that runs no script", { ".npmrc": "script-shell=true\n" }],
  ])("%s is review", (_, files) => {
    expect(
      makeRepo({ ...BUGGY, "package.json": { scripts: { test: TEST } } })
        .write(files)
        .trial().verdict,
    ).toBe("review");
  });
});

describe("held-out commands", () => {
  function withCheck(entry) {
    const repo = fixedRepo({
      "other.txt": "fine\n",
      ".hardknock/config.toml": `holdout = [${JSON.stringify(entry)}]\n`,
    });
    writeFiles(repo.outside, { "hidden.sh": "echo hush-hush; grep -q fine other.txt\n" });
    return repo;
  }

  test.each(["../hidden.sh", 'sh "$OUTSIDE/hidden.sh"'])(
    "%s can turn a fix into a regression, and says nothing else",
    (entry) => {
      const repo = withCheck(entry);
      expect(repo.trial(TEST).verdict).toBe("improved");
      const { stdout } = repo.write({ "other.txt": "spoilt\n" }).dojo(["trial", "--", TEST]);
      expect(stdout).toMatch(/^regressed[\s\S]*broken +held-out check 1/);
      expect(stdout + repo.dojo(["show", "--json", "--logs"]).stdout).not.toMatch(/hush|hidden/);
    },
  );

  test("a folder counts only if the command reaches it, also where results have no files", () => {
    const repo = withCheck("../held");
    writeFiles(repo.outside, { "held/test/hidden.sh": "grep -q fine other.txt\n" });
    expect(repo.trial(TEST)).toMatchObject({ status: 2, error: { code: "holdout" } });
    expect(repo.trial(`${TEST} && if [ -d test ]; then sh test/*.sh; fi`).verdict).toBe("improved");
  });

  test.each(["../mistyped.sh", "test.sh"])("%s is refused, being absent or in the checkout", (entry) => {
    expect(withCheck(entry).trial(TEST)).toMatchObject({ status: 2, error: { code: "holdout" } });
  });
});

test("a test that already fails is not blamed on the patch, and can be left unjudged", () => {
  const repo = project("fixed", { "test/red.test.js": testFile('test("is red", () => assert.fail("always"));') });
  const result = repo.write({ "notes.txt": "1" }).trial(RUN);
  expect(result).toMatchObject({ verdict: "failing", reasonCode: "already-failing", status: 1 });
  expect(result.reason).toMatch(/^nothing new broke/);
  const ignoring = repo.trial(RUN, ["--ignore-existing"]);
  expect([ignoring.verdict, names(ignoring.tests.knownFailing)]).toEqual(["unchanged", ["is red"]]);
});

test("the excerpt holds the failure of each broken test, also of one whose name is random", () => {
  const check = (name, said) => `test(${name}, () => assert(require("../n.js") === 1, "${said}"));`;
  const tests = [check('"one"', "first complaint"), check('"key " + crypto.randomUUID()', "second complaint")];
  const repo = makeRepo({
    "n.js": "module.exports = 1;\n",
    "lib.js": "",
    "test/n.test.js": testFile(tests.join("\n")),
  });
  const result = repo.write({ "n.js": "module.exports = 2;\n" }).trial(RUN);
  expect(names(result.tests.broken).sort()).toEqual(["key …", "one"]);
  expect(result.excerpt.text).toMatch(/\[one\]\n.*first complaint.*\[key …\]\n.*second complaint/s);
});
