import { describe, expect, test } from "vitest";
import { findBreak, tellingValue } from "../../src/chaos/breaking-point.ts";
import { Trigger } from "../../src/chaos/injector/trigger.ts";

const RANGE = { parameter: "n", from: 0, to: 1000, step: 1, unit: "" };
const search = (passes, range = RANGE, reached = true) =>
  findBreak(range, async (value) => ({ passed: passes(value), reached }));
const takenBy = (trigger, events) => Array.from({ length: events }, (_, n) => n + 1).filter(() => trigger.takesNext());

describe("the trigger", () => {
  test("takes the first events, after some", () => {
    expect(takenBy(new Trigger({ first: 2, after: 3 }, 1, 100), 9)).toEqual([4, 5]);
    expect(takenBy(new Trigger({}, 1, 100), 3)).toEqual([1, 2, 3]);
  });

  test("takes the same events for a seed, others for another, and about its share", () => {
    const [a, again, b] = [7, 7, 8].map((seed) => takenBy(new Trigger({ probability: 0.3 }, seed, 1000), 1000));
    expect(again).toEqual(a);
    expect(b).not.toEqual(a);
    expect(Math.abs(a.length - 300)).toBeLessThan(45);
  });

  test("stops at the limit on faults", () => {
    const trigger = new Trigger({}, 1, 2);
    for (let n = 0; n < 5; n++) if (trigger.takesNext()) trigger.fire();
    expect(trigger.fired).toBe(2);
  });
});

describe("the search", () => {
  test("finds every breaking point among 1,000 values within 15 runs, either way round", async () => {
    for (let point = 1; point <= 1000; point++) {
      const [rising, falling] = [await search((value) => value < point), await search((value) => value >= point)];
      expect([rising.shape, rising.breaksAt, falling.shape, falling.breaksAt]).toEqual([
        "fails-from",
        point,
        "fails-up-to",
        point - 1,
      ]);
      expect(Math.max(rising.probes.length, falling.probes.length)).toBeLessThanOrEqual(15);
    }
  });

  test("tells an arm that holds from one that always fails, and from one that no fault reached", async () => {
    const arms = [await search(() => true), await search(() => false), await search(() => true, RANGE, false)];
    expect(arms.map(({ shape }) => shape)).toEqual(["holds", "fails", "unreached"]);
  });

  test("names no point if it is stopped, and keeps the runs so far", async () => {
    let left = 4;
    const arm = await findBreak(RANGE, async (value) =>
      left-- > 0 ? { passed: value < 400, reached: true } : undefined,
    );
    expect([arm.shape, arm.breaksAt, arm.probes.map(({ value }) => value)]).toEqual([
      "unfinished",
      null,
      [0, 1000, 500, 250],
    ]);
  });

  test("keeps to the steps, and to an end that lies between two", async () => {
    expect((await search((value) => value < 0.3, { ...RANGE, to: 1, step: 0.1 })).breaksAt).toBe(0.3);
    expect((await search((value) => value < 10, { ...RANGE, to: 10, step: 4 })).breaksAt).toBe(10);
  });

  test("recovers from any one wrong outcome, and says that it was noisy", async () => {
    for (let wrong = 1; wrong <= 14; wrong++) {
      let runs = 0;
      const arm = await search((value) => value < 400 !== (++runs === wrong));
      expect(arm).toMatchObject({ shape: "fails-from", breaksAt: 400, noisy: true });
    }
  });

  test("lands within a band where the outcome goes by chance", async () => {
    for (let seed = 0; seed < 20; seed++) {
      let runs = 0;
      const arm = await search((value) => value < 350 + 100 * new Trigger({}, seed, 1).chance(`${runs++}`));
      expect(Math.abs(arm.breaksAt - 400)).toBeLessThanOrEqual(50);
      expect(arm.probes.length).toBeLessThan(80);
    }
  });
});

test.each([
  [["fails-from", 200], ["fails-from", 600], 400],
  [["fails-from", 200], ["fails-from", 201], 200],
  [["fails-from", 200], ["holds", null], 600],
  [["fails-up-to", 600], ["fails-up-to", 599], 600],
  [["fails-up-to", 600], ["holds", null], 300],
  [["holds", null], ["holds", null], 1000],
])("a trial after %j and %j runs at %d", (a, b, value) => {
  const arms = [a, b].map(([shape, breaksAt]) => ({ shape, breaksAt }));
  expect([tellingValue(RANGE, arms), tellingValue(RANGE, arms.toReversed())]).toEqual([value, value]);
});
