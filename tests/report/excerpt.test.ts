import { expect, test } from "vitest";
import { excerptOf } from "../../src/report/excerpt.ts";

const passes = (amount) => Array.from({ length: amount }, (_, n) => `ok ${n}`);

test("an excerpt is the end of the log, or starts at a failure that passes would push out", () => {
  expect(excerptOf(passes(50).join("\n")).split("\n")).toEqual(passes(50).slice(-14));
  expect(excerptOf([...passes(50), "not ok 51 sums", "  expected: 2", ...passes(50)].join("\n"))).toMatch(
    /^not ok 51 sums\n {2}expected: 2\n/,
  );
});

test.each([
  ["test-unit", "Failure: test_odd(T)"],
  ["minitest", "  1) Failure:"],
  ["unittest", "FAIL: test_odd (test_calc.T.test_odd)"],
  ["CTest", " 3/20 Test  #3: parse_number .....***Failed    0.01 sec"],
  ["Unity", "tests/parse.c:41:parses_zero:FAIL: Expected 0 Was 1"],
  ["gcc", "calc.c:3:10: error: expected ';' before '}' token"],
  ["tsc", "src/a.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."],
])("the excerpt of a log of %s starts at the failure, whatever totals follow", (_, heading) => {
  const log = [...passes(30), heading, ...passes(30), "FAIL", "Error: 1 of 61 failed"].join("\n");
  expect(excerptOf(log).split("\n")[0]).toBe(heading);
});

test("the excerpt for one test starts at its own failure", () => {
  const log = ["not ok 1 sums", ...passes(30), "not ok 2 halves", "  expected: 2", ...passes(30)].join("\n");
  expect(excerptOf(log, { test: "maths > halves" })).toMatch(/^not ok 2 halves\n {2}expected: 2\n/);
});

test("the excerpt of a message holds its error, whether that comes first or last", () => {
  const code = Array.from({ length: 40 }, (_, n) => `    step(${n})`);
  const shown = (lines) => excerptOf(lines.join("\n"), { isOneFailure: true, most: 8 });
  expect(shown([...code, ">   settings[name]", "E   KeyError: 'URL'", "app.py:3: KeyError"])).toContain("E   KeyError");
  expect(shown(["Traceback (most recent call last):", ...code, "ValueError: no"])).toContain("ValueError: no");
  expect(shown(["AssertionError: 1 is not 2", ...code])).toMatch(/^AssertionError/);
  expect(shown(["expected 1, got 2", ...code])).toMatch(/^expected 1/);
});
