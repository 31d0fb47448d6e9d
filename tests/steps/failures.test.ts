import { expect, test } from "vitest";
import { testId, WHOLE_COMMAND, wholeUnit } from "../../src/core/test-id.ts";
import { compileFailures } from "../../src/runners/compile-errors.ts";
import { unmetThresholds } from "../../src/runners/coverage-threshold.ts";

const failed = (tests = []) => ({ succeeded: false, timedOut: false, durationMs: 0, tests: new Map(tests) });
const CHANGED = ["src/lib.js", "lib.py", "lib.c", "src/lib.ts"];

test.each([
  ["/app/src/lib.js:1\nexports.abs = (;\n               ^\n\nSyntaxError: Unexpected token ';'", true],
  ['  File "/app/lib.py", line 1\n    def f(:\n          ^\nSyntaxError: invalid syntax', true],
  ["lib.c:3:1: error: expected ';' before '}' token", true],
  ["src/lib.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.", true],
  ["error: could not compile `app` (lib) due to 1 previous error", true],
  ["error: could not compile `app` (lib) (signal: 9, SIGKILL: kill)", false],
  ["fixtures/bad.c:3:1: error: expected ';' before '}' token", false],
  ["/app/src/lib.js:1\nJSON.parse(half)\n^\n\nSyntaxError: Unexpected end of JSON input", false],
  ["Error: connect ECONNREFUSED at src/lib.js:3", false],
])("%j is a compile error of the patch: %s", (log, expected) => {
  expect(compileFailures(failed(), new Map(), log, CHANGED).has(WHOLE_COMMAND)).toBe(expected);
});

test("a test that prints a compiler's words is not one that does not compile", () => {
  const [printing, unit] = [testId("test", "a", "TestVet"), wholeUnit("b")];
  const said = "FAIL\texample.test/b [build failed]\n";
  const run = failed([
    [printing, "fail"],
    [unit, "error"],
  ]);
  const messages = new Map([printing, unit].map((id) => [id, said]));
  expect([...compileFailures(run, messages, said, CHANGED).keys()]).toEqual([unit]);
});

test.each([
  "ERROR: Coverage for lines (80%) does not meet global threshold (100%)",
  'Jest: "global" coverage threshold for branches (100%) not met: 50%',
  "FAIL Required test coverage of 100% not reached. Total coverage: 80.00%",
])("%j explains a failure only where each test passed", (line) => {
  const one = testId("test", "a", "one");
  expect(unmetThresholds(failed([[one, "pass"]]), `ok\n${line}\n`)).toBe(line);
  expect(unmetThresholds(failed([[one, "fail"]]), line)).toBeUndefined();
});
