import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { testId } from "../../src/core/test-id.ts";
import { runPairs } from "../../src/trial/run-pairs.ts";
import { judge } from "../../src/verdict/judge.ts";
import { initialState } from "../../src/verdict/trial-state.ts";

const TWO_TREES = { "old/old": "a", "old/new": "a", "new/old": "b", "new/new": "b" };
const FOUR_TREES = { "old/old": "a", "old/new": "c", "new/old": "d", "new/new": "b" };

/** `results` gives a cell's tests as pairs of a name and whether it passes. */
async function judged(results, cells = TWO_TREES) {
  const state = initialState({ cells, testFiles: cells === TWO_TREES ? [] : ["a.py"] }, []);
  const run = async ({ cell, scope }) => {
    const all = [["steady", true], ...results(cell)];
    const tests = new Map(all.map(([name, passes]) => [testId("test", "a.py", name), passes ? "pass" : "fail"]));
    return { succeeded: all.every(([, passes]) => passes), tests, scope, durationMs: 1, timedOut: false };
  };
  await runPairs([{ state, run }], { seed: 1, firstPair: 0, repeat: 1, timeoutMs: 1000, outOfBudget: () => false });
  const { verdict, tests } = judge(state);
  const lists = Object.entries(tests).filter(([, list]) => list.length > 0);
  return { verdict, ...Object.fromEntries(lists.map(([list, ids]) => [list, ids.map(({ name }) => name)])) };
}

let clock = Date.UTC(2020, 0, 1);
const now = () => {
  clock += 1234;
  return new Date(clock);
};

describe.each([
  ["size[…]", () => `size[${randomUUID()}]`],
  ["expires at … sharp", () => `expires at ${now().toISOString()} sharp`],
  ["adds … to the total", () => `adds ${Math.random()} to the total`],
])("a test named %s", (lasting, name) => {
  test.each([
    [true, true, { verdict: "unchanged" }],
    [true, false, { verdict: "regressed", broken: [lasting] }],
    [false, true, { verdict: "improved", fixed: [lasting] }],
    [false, false, { verdict: "failing", stillFailing: [lasting] }],
  ])("that passes %s before and %s after keeps its identity", async (before, after, expected) => {
    for (const cells of [TWO_TREES, FOUR_TREES])
      expect(await judged((cell) => [[name(), cell.startsWith("old") ? before : after]], cells)).toEqual(expected);
  });

  test("that the patch adds is fixed", async () => {
    const results = (cell) => (cell.endsWith("new") ? [[name(), cell === "new/new"]] : []);
    expect(await judged(results, FOUR_TREES)).toEqual({ verdict: "improved", fixed: [lasting] });
  });
});

test("fixed names keep theirs, and varying ones that look alike are told apart by order", async () => {
  const results = (cell) => [
    ["size[empty]", cell.startsWith("old")],
    [`size[${randomUUID()}]`, true],
    [`size[${randomUUID()}]`, cell.startsWith("old")],
  ];
  expect(await judged(results)).toEqual({ verdict: "regressed", broken: ["size[empty]", "size[…] #2"] });
});

test("a failing case that the source swaps for a passing one is not fixed", async () => {
  const results = (cell) => [cell.startsWith("old") ? ["parses[xml]", false] : ["parses[json]", true]];
  expect(await judged(results)).toMatchObject({ verdict: "review", edited: ["parses[xml]"] });
});
