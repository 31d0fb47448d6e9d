import { expect, test } from "vitest";
import { underControl } from "../../src/verdict/chaos-control.ts";

const ruling = (verdict, fixed = []) => ({ verdict, reason: verdict, confidence: 0.96, tests: { fixed } });
const fired = (old, now) => [{ fault: "a fails", fired: { old, new: now } }];

test.each([
  ["improved", "unchanged", "improved"],
  ["unchanged", "improved", "unchanged"],
  ["improved", "regressed", "regressed"],
  ["improved", "review", "review"],
  ["improved", "inconclusive", "inconclusive"],
  ["improved", "failing", "partial"],
  ["unchanged", "failing", "failing"],
  ["failing", "improved", "failing"],
  ["regressed", "improved", "regressed"],
])("%s under faults and %s without is %s", (underFaults, control, verdict) => {
  expect(underControl(ruling(underFaults), ruling(control), fired(1, 1)).verdict).toBe(verdict);
});

test.each(["improved", "unchanged", "partial", "failing"])(
  "%s is inconclusive if the candidate met no fault",
  (verdict) => {
    expect(underControl(ruling(verdict), ruling("unchanged"), fired(3, 0))).toMatchObject({
      verdict: "inconclusive",
      confidence: null,
      reason: "a fault never fired on the candidate: a fails",
    });
  },
);

test("a test that breaks without faults is told even then, with what the faults showed to be fixed", () => {
  expect(underControl(ruling("improved", ["a"]), ruling("regressed"), fired(0, 0))).toMatchObject({
    verdict: "regressed",
    reason: "with no faults, regressed",
    tests: { fixed: ["a"] },
  });
});
