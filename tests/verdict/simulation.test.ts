import { describe, expect, test } from "vitest";
import { testId } from "../../src/core/test-id.ts";
import { runPairs } from "../../src/trial/run-pairs.ts";
import { judge } from "../../src/verdict/judge.ts";
import { initialState } from "../../src/verdict/trial-state.ts";

const TWO_TREES = { "old/old": "a", "old/new": "a", "new/old": "b", "new/new": "b" };
const FOUR_TREES = { "old/old": "a", "old/new": "c", "new/old": "d", "new/new": "b" };
const TRIALS = 1000;

/** A Lehmer generator, so that every simulation can be repeated. */
function generator(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Runs the real planner and judge. `history` holds the question's earlier pairs, and gains this trial's. */
async function simulate(cells, seed, run, { repeat = 1, history = [], timeoutMs = 600_000, facts = {} } = {}) {
  const state = initialState({ cells, testFiles: [], ...facts }, history.flat());
  const candidate = {
    state,
    run: async (order) => {
      const { fails, ...rest } = run(order);
      return { succeeded: !fails, tests: new Map(), scope: order.scope, durationMs: 1, timedOut: false, ...rest };
    },
    onPair: (_number, _seed, findings) => history.push(findings),
  };
  await runPairs([candidate], { seed, firstPair: history.length, repeat, timeoutMs, outOfBudget: () => false });
  return judge(state).verdict;
}

async function shares(trials, runOne) {
  const counts = { improved: 0, regressed: 0, review: 0 };
  for (let seed = 0; seed < trials; seed++) {
    for (const verdict of new Set([await runOne(seed)].flat())) counts[verdict] = (counts[verdict] ?? 0) + 1;
  }
  return Object.fromEntries(Object.entries(counts).map(([verdict, count]) => [verdict, count / trials]));
}

function expectFewFalseAlarms({ improved, regressed, review }) {
  expect(Math.max(improved, regressed, review)).toBeLessThanOrEqual(0.05);
}

describe("a change with no effect is called improved, regressed or review in at most 5% of trials each", () => {
  test.each([0.05, 0.2, 0.5, 0.8])("when the command fails at a rate of %d", async (rate) => {
    const random = generator(1);
    for (const [cells, repeat] of [
      [TWO_TREES, 1],
      [TWO_TREES, 10],
      [FOUR_TREES, 1],
    ]) {
      expectFewFalseAlarms(
        await shares(TRIALS, (seed) => simulate(cells, seed, () => ({ fails: random() < rate }), { repeat })),
      );
    }
  });

  test("when whichever arm runs first fails", async () => {
    const firstFails = () => {
      let runs = 0;
      return () => ({ fails: runs++ % 2 === 0 });
    };
    expectFewFalseAlarms(await shares(TRIALS, (seed) => simulate(TWO_TREES, seed, firstFails())));
  });

  test("when twenty tests in five files each fail now and then", async () => {
    const random = generator(4);
    const ids = Array.from({ length: 20 }, (_, n) => testId("test", `file${n % 5}.js`, `test ${n}`));
    const run = () => {
      const tests = new Map(ids.map((id) => [id, random() < 0.2 ? "fail" : "pass"]));
      return { tests, fails: [...tests.values()].includes("fail") };
    };
    expectFewFalseAlarms(await shares(TRIALS, (seed) => simulate(TWO_TREES, seed, run)));
  });

  test.each([
    [0, 0],
    [10, 0.1],
  ])("when a noisy metric with a least effect of %i%% truly differs by a share of %d", async (leastEffect, gain) => {
    const random = generator(5);
    const facts = { metric: { name: "cost", higherIsBetter: false, leastEffect, relative: true } };
    const run = ({ cell }) => ({ metric: (100 + 20 * random()) * (cell === "new/new" ? 1 - gain : 1) });
    expectFewFalseAlarms(await shares(TRIALS, (seed) => simulate(TWO_TREES, seed, run, { facts })));
  });

  test("when someone asks twenty times, hoping for luck", async () => {
    const random = generator(2);
    const retry = async (seed) => {
      const [history, verdicts] = [[], []];
      while (verdicts.length < 20)
        verdicts.push(await simulate(TWO_TREES, seed, () => ({ fails: random() < 0.5 }), { history }));
      return verdicts;
    };
    expectFewFalseAlarms(await shares(TRIALS, retry));
  });
});

test("a fix for a bug that shows in half of all runs is found, given enough first pairs", async () => {
  const random = generator(3);
  const run = ({ cell }) => ({ fails: cell.startsWith("old") && random() < 0.5 });
  const { improved, regressed } = await shares(TRIALS, (seed) => simulate(TWO_TREES, seed, run, { repeat: 10 }));
  expect(improved).toBeGreaterThan(0.95);
  expect(regressed).toBe(0);
});

test.each([
  [100, 600_000, 10_000],
  [4000, 600_000, 20_000],
  [4000, 15_000, 15_000],
])(
  "after an arm finishes in %i ms under a limit of %i, confirming runs time out at %i",
  async (durationMs, timeoutMs, expected) => {
    const limits = [];
    const run = (order) => {
      limits.push(order.timeoutMs);
      return order.cell === "new/new"
        ? { fails: false, durationMs }
        : { fails: true, timedOut: true, durationMs: order.timeoutMs };
    };
    expect(await simulate(TWO_TREES, 1, run, { timeoutMs })).toBe("improved");
    expect(limits).toEqual([timeoutMs, timeoutMs, ...Array(10).fill(expected)]);
  },
);

test("a failure on both sides is rerun three times before it counts", async () => {
  const pairs = new Set();
  const run = ({ pair }) => ({ fails: pairs.add(pair).size > 0 });
  expect([await simulate(TWO_TREES, 1, run), pairs.size]).toEqual(["failing", 4]);
});

test("confirmation stops at 30 pairs", async () => {
  const pairs = new Set();
  const run = ({ pair, cell }) => ({ fails: pairs.add(pair).size <= 4 && cell === "old/old" });
  expect([await simulate(TWO_TREES, 1, run), pairs.size]).toEqual(["inconclusive", 31]);
});

test("a fix that an outage set aside is found when the question is asked again", async () => {
  const history = [];
  const fix = ({ cell }) => ({ fails: cell.startsWith("old") });
  const outage = (order) => (order.pair === 1 ? fix(order) : { fails: true });
  expect(await simulate(TWO_TREES, 1, outage, { history })).toBe("inconclusive");
  const before = history.length;
  expect([await simulate(TWO_TREES, 2, fix, { history }), history.length - before]).toEqual(["improved", 6]);
});

describe.each([
  ["two", TWO_TREES, "unchanged"],
  ["four", FOUR_TREES, "inconclusive"],
])("state that the runs share makes no fix and no regression in any order, with %s trees", (_, cells, verdict) => {
  test("when the candidate spoils it for the baseline", async () => {
    const trial = (seed) => {
      let isMigrated = false;
      return simulate(cells, seed, ({ cell }) => {
        isMigrated ||= cell.startsWith("new");
        return { fails: isMigrated && cell.startsWith("old") };
      });
    };
    expect(await shares(20, trial)).toMatchObject({ [verdict]: 1 });
  });

  test("when the first run spoils it for all others", async () => {
    const trial = (seed) => {
      let runs = 0;
      return simulate(cells, seed, () => ({ fails: runs++ > 0 }));
    };
    expect(await shares(20, trial)).toMatchObject({ inconclusive: 1 });
  });
});
