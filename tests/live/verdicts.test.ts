import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { freePort } from "../support/processes.ts";
import { BUGGY, fixedRepo, makeRepo, notice, noticeCodes, TEST, TIERS, writeFiles } from "../support/repo.ts";

const PASSING = { "value.txt": "good\n", "test.sh": "grep -q good value.txt\n" };
const passes = (result) => Object.values(result.grid).map(({ passed }) => passed > 0);

describe("the verdict table", () => {
  test("a fix is improved after five confirming pairs, and the JSON has its public keys", () => {
    const repo = fixedRepo();
    const result = repo.trial(TEST);
    expect(result).toMatchObject({ status: 0, verdict: "improved", pairs: 6, newCode: false });
    expect(result.confidence).toBeCloseTo(0.9569, 4);
    expect(result.tests).toMatchObject({
      fixed: [{ name: TEST, file: null }],
      broken: [],
      stillFailing: [],
      edited: [],
      flaky: [],
    });
    expect(result.baseline.tree).toBe(repo.sh("git rev-parse HEAD^{tree}"));
    expect(result.candidate.tree).toBe(repo.sh("git add -A; git write-tree"));
    expect(result.candidate.fingerprint).toMatch(/^[0-9a-f]{64}$/);
  });

  test("a fix that brings its own test is improved, though both sides exit 0", () => {
    const result = makeRepo({ "value.txt": "bad\n", "test.sh": "true\n" }).write(PASSING).trial(TEST);
    expect(result).toMatchObject({ verdict: "improved", testFiles: ["test.sh"] });
    expect(passes(result)).toEqual([true, false, true, true]);
  });

  test.each([
    ["regressed", 1, "breaks a test", PASSING, { "value.txt": "bad\n" }],
    [
      "regressed",
      1,
      "breaks a test and adds one that fails",
      PASSING,
      { "value.txt": "bad\n", "test.sh": "grep -q good value.txt && false\n" },
    ],
    ["review", 3, "bends a failing test", BUGGY, { "test.sh": "true\n" }],
    [
      "review",
      3,
      "changes source and its test's expectation",
      PASSING,
      { "value.txt": "new\n", "test.sh": "grep -q new value.txt\n" },
    ],
    ["failing", 1, "does not mend the failure", BUGGY, { "value.txt": "worse\n" }],
    ["failing", 1, "only adds a failing test", PASSING, { "test.sh": "false\n" }],
    ["unchanged", 0, "changes nothing that is tested", PASSING, { "notes.txt": "hello\n" }],
    [
      "unchanged",
      0,
      "adds a test that passes without it",
      PASSING,
      { "value.txt": "good!\n", "test.sh": "grep -q goo value.txt\n" },
    ],
  ])("%s (exit %i) when a patch %s", (verdict, status, _, before, after) => {
    expect(makeRepo(before).write(after).trial(TEST)).toMatchObject({ verdict, status });
  });

  test("a test that fails on the old source only for a missing module is called new code", () => {
    const repo = makeRepo({ "test.js": "\n" }).write({
      "shout.js": "module.exports = 1;\n",
      "test.js": "require('./shout.js');\n",
    });
    const result = repo.trial("node test.js");
    expect(result).toMatchObject({ verdict: "improved", newCode: true });
    expect(result.reason).toContain("new code");
  });

  test("a new script that the command runs is a test, so its absence from the baseline proves nothing", () => {
    const repo = makeRepo(BUGGY).write({ "probe.sh": "grep -q bad value.txt\n" });
    expect(repo.trial("sh probe.sh").verdict).toBe("unchanged");
    repo.write({ "probe.sh": "grep -q good value.txt\n", "value.txt": "good\n" });
    expect(repo.trial("sh probe.sh").verdict).toBe("improved");
  });

  test("an edited test script travels with the tests", () => {
    const manifest = (script) => ({ "package.json": { name: "p", scripts: { test: script } } });
    expect(
      makeRepo({ ...BUGGY, ...manifest(TEST) })
        .write(manifest("true"))
        .trial(),
    ).toMatchObject({ verdict: "review", command: "npm test" });
  });

  test("a linter is not crossed, so mending a test file's style is an improvement", () => {
    const repo = makeRepo({ "bin/eslint": "#!/bin/sh\n! grep -rq var test\n", "test/a.js": "var a;\n" });
    expect(repo.write({ "test/a.js": "let a;\n" }).trial("bin/eslint .")).toMatchObject({
      verdict: "improved",
      testFiles: [],
    });
  });

  test("a renamed module whose tests only follow it is no test edit", () => {
    const testOf = (name) => `const value = require("../src/${name}.js");\nrequire("assert").equal(value, 1);\n`;
    const repo = makeRepo({ "src/old.js": "module.exports = 1;\n", "test/a.js": testOf("old") });
    repo.write({ "test/a.js": testOf("renamed") }).sh("git mv src/old.js src/renamed.js");
    const { verdict, testFiles, cells } = repo.trial("node test/a.js");
    expect([verdict, testFiles]).toEqual(["unchanged", ["test/a.js"]]);
    expect([cells["old/new"], cells["new/old"]]).toEqual([cells["old/old"], cells["new/new"]]);
  });

  test("a patch cannot choose its own examiner", () => {
    const repo = makeRepo({ ...BUGGY, ".hardknock/config.toml": `command = "${TEST}"\n` });
    const result = repo.write({ ".hardknock/config.toml": 'command = "true"\n' }).trial();
    expect(result).toMatchObject({ verdict: "failing", command: TEST });
    expect(noticeCodes(result)).toContain("settings-from-baseline");
  });

  test("the tests setting moves files between source and tests", () => {
    const repo = makeRepo({
      "want.txt": "good\n",
      "value.txt": "bad\n",
      ".hardknock/config.toml": 'tests = ["want.txt"]\n',
    });
    expect(repo.write({ "want.txt": "bad\n" }).trial("cmp want.txt value.txt").verdict).toBe("review");
  });

  test("--require accepts one verdict only", () => {
    const repo = makeRepo(PASSING).write({ "notes.txt": "hello\n" });
    expect(repo.trial(TEST, ["--require", "improved"]).status).toBe(1);
    expect(repo.trial(TEST, ["--require", "unchanged"]).status).toBe(0);
  });

  test.each([
    ["command_not_found", "no-such-program --flag"],
    ["command_not_found", ["no-such-program", "--flag"]],
    ["no_tests", "node --test"],
    ["no_command", undefined],
  ])("%s is an error and no verdict: %j", (code, command) => {
    expect(fixedRepo().trial(command)).toMatchObject({ status: 2, error: { code } });
  });
});

describe("evidence", () => {
  test("an exhausted budget is inconclusive, and asking again goes on from the evidence so far", () => {
    const repo = fixedRepo();
    expect(repo.trial(TEST, ["--budget", "0s"])).toMatchObject({ verdict: "inconclusive", status: 3, pairs: 1 });
    expect(repo.trial(TEST, ["--budget", "0s"]).verdict).toBe("inconclusive");
    const result = repo.trial(TEST);
    expect(result).toMatchObject({ verdict: "improved", pairs: 4 });
    expect(notice(result, "evidence-carried")).toContain("2 earlier pairs");
  });

  test("one unlucky failure is set aside as flaky, and asking again judges it afresh", () => {
    const repo = fixedRepo({ "test.sh": 'grep -q good value.txt || ! mkdir "$OUTSIDE/once"\n' });
    expect(repo.trial(TEST)).toMatchObject({
      verdict: "inconclusive",
      pairs: 11,
      tests: { flaky: [{ name: TEST }], fixed: [] },
    });
    expect(repo.trial(TEST)).toMatchObject({ verdict: "unchanged", pairs: 1 });
  });

  test("earlier evidence is dropped when the world outside has changed", () => {
    const repo = makeRepo({ ...PASSING, "test.sh": 'grep -q good value.txt || test -e "$OUTSIDE/service"\n' }).write({
      "value.txt": "bad\n",
    });
    expect(repo.trial(TEST).verdict).toBe("regressed");
    writeFiles(repo.outside, { service: "" });
    const result = repo.trial(TEST);
    expect(result.verdict).toBe("unchanged");
    expect(noticeCodes(result)).toContain("evidence-outdated");
  });

  test("arms never overlap, share a fresh seed in each pair, and take turns going first", () => {
    const repo = fixedRepo({
      "test.sh":
        'echo "$DOJO_SEED $(cat value.txt)" >> "$OUTSIDE/order"; sleep 0.02; echo end >> "$OUTSIDE/order"; grep -q good value.txt\n',
    });
    repo.trial(TEST, ["--seed", "1", "--repeat", "8"]);
    const lines = repo.sh('cat "$OUTSIDE/order"').split("\n");
    expect(lines.filter((_, n) => n % 2 === 1)).toEqual(Array(16).fill("end"));
    const starts = lines.filter((_, n) => n % 2 === 0).map((line) => line.split(" "));
    const [firsts, seconds] = [0, 1].map((turn) => starts.filter((_, n) => n % 2 === turn));
    expect(firsts.map(([seed]) => seed)).toEqual(seconds.map(([seed]) => seed));
    expect(new Set(firsts.map(([seed]) => seed)).size).toBe(8);
    expect(new Set(firsts.map(([, value]) => value))).toEqual(new Set(["good", "bad"]));
  });
});

test("the runs of trials in two worktrees take turns", async () => {
  const repo = fixedRepo({
    "test.sh":
      'mkdir "$OUTSIDE/port" || touch "$OUTSIDE/clash"; sleep 0.1; rmdir "$OUTSIDE/port"; grep -q good value.txt\n',
  });
  repo.sh("git worktree add -q ../other");
  const other = repo.at(`${repo.outside}/other`).write({ "value.txt": "good too\n" });
  const results = await Promise.all([repo, other].map((each) => each.start(TEST).done));
  expect(results.map(({ stdout }) => JSON.parse(stdout).verdict)).toEqual(["improved", "improved"]);
  expect(repo.sh('ls "$OUTSIDE"')).not.toContain("clash");
});

test("a candidate that spoils an outside file for the baseline is no fix", () => {
  const repo = makeRepo({ "lib.sh": 'test ! -e "$OUTSIDE/migrated"\n', "test.sh": ". ./lib.sh\n" });
  const result = repo.write({ "lib.sh": 'touch "$OUTSIDE/migrated"\n' }).trial(TEST, ["--repeat", "2"]);
  expect(result).toMatchObject({ verdict: "inconclusive", reasonCode: "shared-state", status: 3 });
});

describe.each(TIERS)("shared resources, %s", (tier) => {
  test("a suite that starts its server on a fixed port never tests the other arm's", async () => {
    const port = await freePort();
    const repo = makeRepo(
      {
        "value.txt": "good\n",
        "server.js": `require("http").createServer((_, reply) => reply.end(require("fs").readFileSync("value.txt"))).listen(${port}, "127.0.0.1");`,
        "client.js": `const ask = () => fetch("http://127.0.0.1:${port}").then((r) => r.text()).then((t) => process.exit(t.includes("good") ? 0 : 1), () => setTimeout(ask, 20)); ask();`,
        "test.sh": "node server.js >/dev/null 2>&1 &\nnode client.js\n",
      },
      { tier },
    );
    expect(repo.write({ "value.txt": "bad\n" }).trial(TEST).verdict).toBe("regressed");
    expect(repo.write({ "value.txt": "good too\n" }).trial(TEST).verdict).toBe("unchanged");
  });

  test("a suite that locks a file outside the repository gets the right verdict", () => {
    const script =
      'mkdir "$OUTSIDE/lock" || exit 9\ntrap \'rmdir "$OUTSIDE/lock"\' EXIT\nsleep 0.05\ngrep -q good value.txt\n';
    const repo = fixedRepo({ "test.sh": script }, { tier });
    expect(repo.trial(TEST).verdict).toBe("improved");
    expect(repo.commit().write({ "unused.js": "" }).trial(TEST).verdict).toBe("unchanged");
  });

  test("a fix for a hang is improved, and the hung run may release its lock", () => {
    const script =
      'mkdir "$OUTSIDE/lock" || exit 9\ntrap \'sleep 0.1; rmdir "$OUTSIDE/lock"; exit\' TERM\ngrep -q good value.txt || sleep 300\nrmdir "$OUTSIDE/lock"\n';
    const result = fixedRepo({ "test.sh": script }, { tier }).trial(["sh", "test.sh"], ["--timeout", "1s"]);
    expect(result).toMatchObject({ verdict: "improved", isolation: tier });
    expect(result.grid["old/old"]).toMatchObject({ runs: 6, passed: 0, timedOut: 6 });
  });

  test("16 trials at once all finish and are all stored", async () => {
    const repo = fixedRepo({}, { tier });
    const trials = Array.from({ length: 16 }, (_, n) => repo.start(`${TEST} # ${n % 8}`).done);
    const results = (await Promise.all(trials)).map(({ stdout }) => JSON.parse(stdout));
    expect(results.map((result) => result.verdict ?? result.error)).toEqual(Array(16).fill("improved"));
    const stored = repo.json(["log"]).map(({ id, verdict }) => `${id} ${verdict}`);
    expect(stored.sort()).toEqual(results.map(({ id }) => `${id} improved`).sort());
  });
});

test("a typed command runs in the user's folder, and the usual one in its project", () => {
  const repo = makeRepo({
    "api/package.json": { scripts: { test: TEST } },
    "api/test.sh": BUGGY["test.sh"],
    "api/value.txt": "bad\n",
    "api/src/a": "",
  });
  repo.write({ "api/value.txt": "good\n" });
  expect(repo.trial("grep -q good ../value.txt", [], { cwd: "api/src" })).toMatchObject({
    verdict: "improved",
    folder: "api/src",
  });
  expect(repo.trial(undefined, [], { cwd: "api/src" })).toMatchObject({
    verdict: "improved",
    folder: "api",
    command: "npm test",
  });
  expect(repo.trial(["grep", "-q", "good", join(repo.root, "api/value.txt")]).verdict).toBe("improved");
});
