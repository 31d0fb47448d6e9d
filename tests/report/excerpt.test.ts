import { expect, test } from "vitest";
import { excerptOf } from "../../src/report/excerpt.ts";
import { describeProgress } from "../../src/report/progress.ts";

const passes = (amount) => Array.from({ length: amount }, (_, n) => `ok ${n}`);

test("an excerpt is the end of the log, or starts at a failure that passes would push out", () => {
  expect(excerptOf(passes(50).join("\n")).split("\n")).toEqual(passes(50).slice(-14));
  expect(excerptOf([...passes(50), "not ok 51 sums", "  expected: 2", ...passes(50)].join("\n"))).toMatch(
    /^not ok 51 sums\n {2}expected: 2\n/,
  );
});

test("the time remaining counts down, and goes once it has been overrun", () => {
  const progress = { activity: "confirming", remainingMs: 95_000 };
  expect(describeProgress(progress, 12_000, 5000)).toBe("confirming (12 s, about 1 min 30 s left)");
  expect(describeProgress(progress, 120_000, 100_000)).toBe("confirming (2 min)");
});
