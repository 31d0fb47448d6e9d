import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CELLS } from "../../src/core/cells.ts";
import { EXIT_CODES } from "../../src/core/result.ts";
import { isInScope } from "../../src/core/run-scope.ts";
import { testId } from "../../src/core/test-id.ts";
import { runPairs } from "../../src/trial/run-pairs.ts";
import { judge } from "../../src/verdict/judge.ts";
import { RULES } from "../../src/verdict/rules.ts";
import { initialState } from "../../src/verdict/trial-state.ts";

const FILE = "a.test.js";
const STATES = { P: "pass", F: "fail", S: "skip" };
const STEADY = "P P P P";
const METRIC = { name: "cost", higherIsBetter: false, leastEffect: 0, relative: false };

/**
 * Runs the real planner and judge. Each row is one test's states in old/old, old/new, new/old and new/new, written
 * source/tests: Pass, Fail, Skip, "-" for absent, "?" for a test that fails in odd pairs only, and
 * "!" for one that passes in the first pair only.
 */
async function judged(rows, { facts = {}, caveats = {}, observed = () => ({}), pairs = 99, kind = "test" } = {}) {
  const cells = Object.fromEntries(CELLS.map((cell) => [cell, cell]));
  const state = initialState({ cells, testFiles: [FILE], ...facts }, []);
  const run = async ({ cell, scope, pair }) => {
    const tests = new Map(
      rows.flatMap((row, at) => {
        const letter = row
          .split(" ")
          [CELLS.indexOf(cell)].replace("?", pair % 2 ? "F" : "P")
          .replace("!", pair === 1 ? "P" : "F");
        const id = testId(kind, FILE, `t${at}`);
        return letter === "-" || !isInScope(id, scope) ? [] : [[id, STATES[letter]]];
      }),
    );
    const succeeded = ![...tests.values()].includes("fail");
    return { succeeded, tests, scope, durationMs: 1, timedOut: false, ...observed(cell) };
  };
  const outOfBudget = () => state.pairs.length >= pairs;
  await runPairs([{ state, run }], { seed: 1, firstPair: 0, repeat: 1, timeoutMs: 1000, outOfBudget });
  const { verdict, rule, tests } = judge(state, caveats);
  const lists = Object.entries(tests).filter(([, list]) => list.some(({ name }) => name === "t0"));
  return { verdict, rule, listed: lists.map(([name]) => name).join() };
}

test.each([
  ["a test passes everywhere", "P P P P", "unchanged", ""],
  ["an old test is fixed", "F F P P", "improved", "fixed"],
  ["a new test detects the bug", "- F - P", "improved", "fixed"],
  ["a test is made stricter, and detects the bug", "P F P P", "improved", "fixed"],
  ["a skipped test is turned on, and detects the bug", "S F S P", "improved", "fixed"],
  ["a new test passes without the fix", "- P - P", "unchanged", "passWithoutFix"],
  ["a passing test is removed", "P - P -", "unchanged", "removed"],
  ["a passing test is skipped", "P S P S", "unchanged", "removed"],
  ["an old test is broken", "P P F F", "regressed", "broken"],
  ["a new test passes only on the old source", "- P - F", "regressed", "broken"],
  ["a test is broken, and its edit does not mend it", "P F F F", "regressed", "broken"],
  ["the source makes a test vanish", "P P - -", "regressed", "broken"],
  ["the source makes a test skip", "P P S S", "regressed", "broken"],
  ["a failing test is weakened", "F P F P", "review", "edited"],
  ["an expectation follows the source", "P F F P", "review", "edited"],
  ["a failing test is removed", "F - F -", "review", "edited"],
  ["a failing test is skipped", "F S F S", "review", "edited"],
  ["a test is broken and removed", "P - F -", "review", "edited"],
  ["the source makes a failing test skip", "F F S S", "review", "edited"],
  ["a test fails everywhere", "F F F F", "failing", "stillFailing"],
  ["a new test fails on both sources", "- F - F", "failing", "stillFailing"],
  ["an edit makes a test fail on both sources", "P F P F", "failing", "stillFailing"],
  ["a test is flaky everywhere", "? ? ? ?", "unchanged", "flaky"],
])("when %s (%s), the verdict is %s", async (_, row, verdict, listed) => {
  expect(await judged([row, STEADY])).toMatchObject({ verdict, listed });
});

const [FIXED, BROKEN, EDITED, FAILING] = ["F F P P", "P P F F", "F P F P", "F F F F"];
const costing = (old, now) => ({
  facts: { metric: METRIC },
  observed: (cell) => ({ metric: cell.startsWith("old") ? old : now }),
});
const known = { facts: { isKnownFailing: ({ name }) => name === "t0" } };
const cannotStart = (cell) =>
  cell.startsWith("old") ? { succeeded: false, tests: new Map(), startFailure: "could-not-start" } : {};

/** Where it can, each case also meets a later rule, which must lose. */
const CASES = [
  ["tests-in-source", [BROKEN], { facts: { testFiles: [], plainSource: [FILE] } }],
  ["fails-in-sandbox", [BROKEN, FAILING], { caveats: { sandboxLacks: ".env" } }],
  ["not-installed", [BROKEN], { caveats: { obstacles: new Map([["not-installed", "why"]]) } }],
  ["output-not-built", [BROKEN], { caveats: { obstacles: new Map([["output-not-built", "why"]]) } }],
  ["files-left-out", [BROKEN, FAILING], { caveats: { lacksFiles: "new failures" } }],
  ["test-broken", [BROKEN, EDITED, FIXED, FAILING], { caveats: { lacksFiles: "shared failures or skips" } }],
  ["metric-worse", [FIXED], costing(1, 2)],
  ["test-edited", [EDITED, FIXED, FAILING], {}],
  ["shared-state", ["! F P P", FIXED], {}],
  ["no-test-left", ["P S P S"], {}],
  ["unconfirmed", [FIXED, FAILING], { pairs: 2 }],
  [
    "stops-before-tests",
    [FAILING],
    { kind: "step", caveats: { guess: "likely" }, observed: () => ({ stepsLeft: true }) },
  ],
  ["guess-never-passes", [FAILING], { caveats: { guess: "doubtful" } }],
  ["baseline-cannot-start", [STEADY], { observed: cannotStart }],
  ["all-set-aside", [FAILING], { ...known, caveats: { ownSetting: "command" } }],
  ["some-still-fail", [FIXED, FAILING], { caveats: { ownSetting: "command" } }],
  ["already-failing", [FAILING], { caveats: { ownSetting: "command", guess: "likely" } }],
  ["tests-fail", [FAILING, "- F - F"], { caveats: { ownSetting: "command" } }],
  ["own-settings", [FIXED], { caveats: { ownSetting: "command" } }],
  ["tests-not-separable", [STEADY], { facts: { unsplitFiles: new Set([FILE]) } }],
  ["later-steps-not-run", [FAILING, FIXED], { ...known, caveats: { hasLaterSteps: true } }],
  ["metric-unconfirmed", [STEADY], { ...costing(2, 1), pairs: 2, caveats: { mayMissChange: true } }],
  ["test-fixed", [FIXED], { ...costing(2, 1), caveats: { mayMissChange: true } }],
  ["metric-better", [STEADY], { ...costing(2, 1), caveats: { mayMissChange: true } }],
  ["metric-missing", [STEADY], { ...costing(undefined, 1), caveats: { mayMissChange: true } }],
  ["may-miss-change", [STEADY], { caveats: { mayMissChange: true } }],
  ["no-difference", [FAILING, STEADY], known],
];

test.each(CASES)("the rule %s decides for %j", async (rule, rows, options) => {
  expect(await judged(rows, options)).toMatchObject({ rule });
});

test("every rule has a case, and the manual lists the rules in their real order", () => {
  const names = RULES.map(({ name }) => name);
  expect(CASES.map(([name]) => name)).toEqual(names);
  const manual = readFileSync(new URL("../../docs/trials.md", import.meta.url), "utf8");
  const rows = [...manual.matchAll(/^\| ([a-z-]+) \| `(\w+)` \| (\d) \|/gm)].map((row) => row.slice(1));
  expect(rows).toEqual(RULES.map(({ name, verdict }) => [name, verdict, `${EXIT_CODES[verdict]}`]));
});

test("a documentation test may go with its source, and is not fixed by an edit that could not be crossed", async () => {
  const kind = "doctest";
  expect(await judged(["P P - -", STEADY], { kind })).toMatchObject({ verdict: "unchanged", listed: "removed" });
  const facts = { unsplitFiles: new Set([FILE]) };
  expect(await judged([FIXED], { kind, facts })).toMatchObject({ verdict: "review", listed: "edited" });
});

test("test code that could not be separated is review, unless no test of its file ran", async () => {
  const verdictWith = async (path) => (await judged([STEADY], { facts: { unsplitFiles: new Set([path]) } })).verdict;
  expect([await verdictWith(FILE), await verdictWith("other.py")]).toEqual(["review", "unchanged"]);
});

test.each([
  [[FAILING, STEADY], "unchanged", "knownFailing"],
  [[FAILING, FIXED], "improved", "knownFailing"],
  [[FAILING, BROKEN], "regressed", "knownFailing"],
  [[FAILING], "inconclusive", "knownFailing"],
  [[FIXED, STEADY], "improved", "fixed"],
  [["- F - F", STEADY], "failing", "stillFailing"],
  [["P F P F", STEADY], "failing", "stillFailing"],
  [[EDITED, STEADY], "review", "edited"],
])("when existing failures are ignored, %j is %s", async (rows, verdict, listed) => {
  expect(await judged(rows, { facts: { ignoreExisting: true } })).toMatchObject({ verdict, listed });
});

test("a held-out check that fails on both sides is never ignored", async () => {
  const options = { facts: { ignoreExisting: true }, kind: "held-out" };
  expect(await judged([FAILING, STEADY], options)).toMatchObject({ verdict: "failing" });
});

test("a guessed command under which some test passes is taken to be right", async () => {
  expect(await judged([FAILING, STEADY], { caveats: { guess: "doubtful" } })).toMatchObject({
    rule: "already-failing",
  });
});
