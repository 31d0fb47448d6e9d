import { expect, test } from "vitest";
import { excerptOf } from "../../src/report/excerpt.ts";

const passes = (amount) => Array.from({ length: amount }, (_, n) => `ok ${n}`);

test("an excerpt is the end of the log, or starts at a failure that passes would push out", () => {
  expect(excerptOf(passes(50).join("\n")).split("\n")).toEqual(passes(50).slice(-14));
  expect(excerptOf([...passes(50), "not ok 51 sums", "  expected: 2", ...passes(50)].join("\n"))).toMatch(
    /^not ok 51 sums\n {2}expected: 2\n/,
  );
});
