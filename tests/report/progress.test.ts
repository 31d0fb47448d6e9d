import { expect, test } from "vitest";
import { describeProgress } from "../../src/report/progress.ts";

test("the time remaining counts down, and goes once it has been overrun", () => {
  const progress = { activity: "confirming", remainingMs: 95_000 };
  expect(describeProgress(progress, 12_000, 5000)).toBe("confirming (12 s, about 1 min 30 s left)");
  expect(describeProgress(progress, 120_000, 100_000)).toBe("confirming (2 min)");
});
