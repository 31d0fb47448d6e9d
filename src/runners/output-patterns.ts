import type { Observation } from "../core/evidence.ts";
import { callsIn } from "../shell/calls.ts";
import { type ResolvedCommand, SCRIPT_RUNNERS } from "./resolve-command.ts";

/** What a runner prints when it ran some tests, when it found none, and when it could not start. */
interface Signs {
  call: RegExp;
  some: RegExp;
  none: RegExp;
  unstarted?: RegExp;
}

const RUNNERS: Signs[] = [
  {
    call: /^(?:jest|react-scripts test)\b/,
    some: /^Tests:.*\d (?:passed|failed)|^Test Suites:.*failed/m,
    none: /^No tests found|^Tests: +(?:\d+ skipped, )?\d+ total/m,
    unstarted: /^● Validation Error/m,
  },
  {
    call: /^vitest\b/,
    some: /^ +Tests .*\d (?:passed|failed)|^ +Test Files .*failed/m,
    none: /^No test files found|^ +Tests +\d+ skipped \(/m,
    unstarted: /Startup Error/,
  },
  {
    call: /^_?mocha\b/,
    some: /^ +[1-9]\d* (?:passing|failing)/m,
    none: /^ +0 passing|^Error: No test files found/m,
    unstarted: /^ *Exception during run:/m,
  },
  {
    call: /^(?:tape\b|(?:node|tsx) (?:.* )?--test\b)/,
    some: /^[#ℹ] (?:pass|fail) +[1-9]/m,
    none: /^[#ℹ] tests 0$|^Could not find '|^\[dojo: tape found no test/m,
  },
  {
    call: /^(?:pytest\b|python[\d.]* .*-m pytest\b)/,
    some: /\d (?:passed|failed|errors?)\b.* in [\d.]+s/,
    none: /(?:no tests ran|\d (?:deselected|skipped)).* in [\d.]+s/,
    unstarted: /^ImportError while loading conftest|^INTERNALERROR>|error: unrecognized arguments/m,
  },
  { call: /^python[\d.]* .*-m unittest\b/, some: /^Ran [1-9]\d* tests? in/m, none: /^Ran 0 tests in/m },
  {
    call: /^cargo (?:[+-]\S+ )*t(?:est)?\b/,
    some: /^test result: .*\b[1-9]\d* (?:passed|failed)/m,
    none: /^test result: ok\. 0 passed/m,
    unstarted: /^error: (?:could not compile|failed to (?:parse|load|get|select)|.*--(?:locked|frozen) was passed)/m,
  },
  {
    call: /^go test\b/,
    some: /^(?:ok|FAIL)\s+\S+\s(?!.*\[no tests to run\])/m,
    none: /\[no test files\]|\[no tests to run\]|^no packages to test/m,
    unstarted: /^go: cannot load module/m,
  },
];

const NOT_FOUND =
  /^npm (?:error|ERR!) Missing script|: No module named pytest$|No rule to make target .(?:test|check)'/m;
const MISSING_NAME = [
  /(?:Cannot find module|Failed to resolve import|Failed to load url|No module named) ['"]?([^'"\s]+)/g,
  /(?:does not provide an export named|cannot import name|has no attribute|Named export) '(\w+)'/g,
  /(?<![\w$])([\w$]+)\)? is not (?:a function|a constructor|defined)/g,
  /(?:cannot find [\w ,]+|no [\w ]+ named|unresolved import|could not find) `([\w:]+)`/g,
  /(?:undefined: |has no field or method )([\w.]+)/g,
];

export function namesRunner(resolved: ResolvedCommand): boolean {
  return runnersOf(resolved).length > 0;
}

/** Whether a line goes on after a test runner, and only if that succeeds. */
export function hasLaterSteps({ lines }: ResolvedCommand): boolean {
  const earlier = lines.flatMap((line) => callsIn(line.slice(0, Math.max(0, line.lastIndexOf("&&")))));
  return (
    runnersOf({ calls: earlier }).length > 0 ||
    earlier.some(({ name, args }) => SCRIPT_RUNNERS.has(name) && /test|unit|spec/.test(args.join(" ")))
  );
}

function runnersOf({ calls }: Pick<ResolvedCommand, "calls">): Signs[] {
  const lines = calls.map(({ name, args }) => [name, ...args].join(" "));
  return RUNNERS.filter(({ call }) => lines.some((line) => call.test(line)));
}

export function startFailureOf(
  resolved: ResolvedCommand,
  exitCode: number | null,
  log: string,
  reportedTests: boolean,
): Observation["startFailure"] {
  if (reportedTests) return undefined;
  if (exitCode === 126 || exitCode === 127 || (exitCode !== 0 && NOT_FOUND.test(log))) return "not-found";
  const runners = runnersOf(resolved);
  if (runners.length === 0 || RUNNERS.some(({ some }) => some.test(log))) return undefined;
  if (exitCode !== 0 && runners.some(({ unstarted }) => unstarted?.test(log))) return "could-not-start";
  return runners.some(({ none }) => none.test(log)) ? "no-tests" : undefined;
}

/** The modules and symbols that a log says do not exist, each by the last part of its name. */
export function missingNames(log: string): string[] {
  const names = MISSING_NAME.flatMap((pattern) => [...log.matchAll(pattern)].map(([, name = ""]) => name));
  return [...new Set(names.map((name) => name.replace(/\.[cm]?[jt]sx?$/, "").replace(/^.*[/.:]/, "")))].filter(Boolean);
}
