import { expect, test } from "vitest";
import { makeRepo } from "../support/repo.ts";
import { counted, FIX, NODE_PROJECT, names, runsIn, timesRun } from "../support/steps.ts";

const LINT = `${counted("lint")}; ! grep ugly value.txt\n`;
const SHELL_PROJECT = { "lint.sh": LINT, "value.txt": "good\n", "test.sh": "grep -q good value.txt\n" };

test("a confirmed fix builds once for each tree, checks once for each side, and starts each run clean", () => {
  const repo = makeRepo({
    ...NODE_PROJECT,
    "lint.sh": counted("lint"),
    "types.sh": counted("types"),
    "build.sh": `${counted("build")}; mkdir dist && cp lib.js dist\n`,
  }).write({ ...FIX, "a.test.js": `require("node:fs").mkdirSync("dist/left");\n${FIX["a.test.js"]}` });
  const result = repo.trial("(sh lint.sh && sh build.sh && node --test && sh types.sh) 2>&1 | tee run.log");
  expect(result).toMatchObject({ verdict: "improved", pairs: 6 });
  expect(["lint", "build", "types"].map((name) => timesRun(repo, name))).toEqual([2, 4, 2]);
  expect(result.steps.map(({ kind, old, new: now }) => `${kind} ${old} ${now}`)).toEqual(
    ["lint", "build", "test", "types"].map((kind) => `${kind} pass pass`),
  );
});

test("a check that the patch breaks is named, and one repeat confirms it", () => {
  const repo = makeRepo(SHELL_PROJECT).write({ "value.txt": "good but ugly\n" });
  const result = repo.trial("sh lint.sh && sh test.sh");
  expect(result).toMatchObject({ verdict: "regressed", excerpt: { text: "good but ugly" } });
  expect([names(result.tests.broken), timesRun(repo, "lint")]).toEqual([["step: sh lint.sh"], 3]);
  expect(repo.dojo(["show", result.id]).stdout).toMatch(/step +sh lint.sh \(lint\): pass -> fail/);
});

test("a check that fails on both sides hides no test, and starts no unknown step after them", () => {
  const repo = makeRepo({ ...SHELL_PROJECT, "value.txt": "good but ugly\n", "ship.sh": counted("ship") });
  const command = "sh lint.sh && sh test.sh && sh ship.sh";
  expect(repo.write({ "value.txt": "ugly\n" }).trial(command).verdict).toBe("regressed");
  expect(timesRun(repo, "ship")).toBe(0);
  repo.write({ "value.txt": "good and ugly\n" });
  expect(repo.trial(command, ["--ignore-existing"]).reasonCode).toBe("later-steps-not-run");
  expect(repo.trial("sh lint.sh && sh test.sh", ["--ignore-existing"]).verdict).toBe("unchanged");
});

test("a syntax error takes three runs", () => {
  const files = { ...NODE_PROJECT, "a.test.js": NODE_PROJECT["a.test.js"].replace("dist/", "") };
  const repo = makeRepo(files).write({ "lib.js": "exports.abs = (;\n", "b.test.js": "" });
  const result = repo.trial("node --test");
  expect([result.verdict, runsIn(repo, result), result.grid["old/new"].runs]).toEqual(["regressed", 3, 0]);
});

test("a metric times every step of every run", () => {
  const repo = makeRepo(SHELL_PROJECT).write({ "value.txt": "good too\n" });
  const result = repo.trial("sh lint.sh && sh test.sh", ["--metric", "time", "--min-effect", "100000"]);
  expect(timesRun(repo, "lint")).toBe(runsIn(repo, result));
});

test("a coverage threshold counts only on a side's own tests", () => {
  // It prints TAP for each word that the tests name, and complains as c8 does of a word that they leave out.
  const runner = `n=0; for word in $(cat test/words.txt); do n=$((n + 1))
  grep -q $word source.txt && echo "ok $n - $word" || { echo "not ok $n - $word"; failed=1; }
done; echo 1..$n; test -z "$failed" || exit 1
! grep -qvxFf test/words.txt source.txt || { echo "ERROR: Coverage for lines (50%) does not meet global threshold (100%)"; exit 1; }
`;
  const repo = makeRepo({ "test.sh": runner, "source.txt": "one\n", "test/words.txt": "one\n" });
  const uncovered = repo.write({ "source.txt": "one\ntwo\n" }).trial("sh test.sh");
  expect([uncovered.verdict, ...names(uncovered.tests.broken)]).toEqual(["regressed", "step: coverage threshold"]);
  expect(repo.write({ "test/words.txt": "one\ntwo\n" }).trial("sh test.sh").verdict).toBe("improved");
});

test("a fix that only a test of types can see is improved after one repeat", () => {
  const repo = makeRepo({
    ...SHELL_PROJECT,
    "test/types.txt": "good\n",
    "types.sh": "grep -qf test/types.txt value.txt\n",
  });
  const result = repo
    .write({ "value.txt": "good typed\n", "test/types.txt": "typed\n" })
    .trial("sh test.sh && sh types.sh");
  expect([result.verdict, result.pairs, ...names(result.tests.fixed)]).toEqual(["improved", 2, "step: sh types.sh"]);
});

test("of two scripts of tests, one that fails on both sides does not hide the other", () => {
  const repo = makeRepo({ ...SHELL_PROJECT, "old.test.sh": "exit 1\n" }).write({ "value.txt": "bad\n" });
  const { verdict, tests } = repo.trial("sh old.test.sh && sh test.sh");
  expect([verdict, names(tests.broken)]).toEqual(["regressed", ["step: sh test.sh"]]);
});
