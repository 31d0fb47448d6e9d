import type { Observation } from "../core/evidence.ts";
import { callsIn } from "../shell/calls.ts";
import { RUNNERS, runnersOf } from "./index.ts";
import { PACKAGE_MANAGERS } from "./resolve/programs.ts";
import type { ResolvedCommand } from "./resolve-command.ts";

const NOT_FOUND = /^npm (?:error|ERR!) Missing script|No rule to make target .(?:test|check)'/m;
const MISSING_NAME = [
  /(?:Cannot find module|Failed to resolve import|Failed to load url|No module named) ['"]?([^'"\s]+)/g,
  /(?:does not provide an export named|cannot import name|has no attribute|Named export) '(\w+)'/g,
  /(?<![\w$])([\w$]+)\)? is not (?:a function|a constructor|defined)/g,
  /(?:cannot find [\w ,]+|no [\w ]+ named|unresolved import|could not find) `([\w:]+)`/g,
  /(?:undefined: |has no field or method )([\w.]+)/g,
];

export function namesRunner(resolved: ResolvedCommand): boolean {
  return runnersOf(resolved.calls).length > 0;
}

/** Whether a line goes on after a test runner, and only if that succeeds. */
export function hasLaterSteps({ lines }: ResolvedCommand): boolean {
  const earlier = lines.flatMap((line) => callsIn(line.slice(0, Math.max(0, line.lastIndexOf("&&")))));
  return (
    runnersOf(earlier).length > 0 ||
    earlier.some(({ name, args }) => PACKAGE_MANAGERS.has(name) && /test|unit|spec/.test(args.join(" ")))
  );
}

export function startFailureOf(
  resolved: ResolvedCommand,
  exitCode: number | null,
  log: string,
  reportedTests: boolean,
): Observation["startFailure"] {
  if (reportedTests) return undefined;
  const isMissing = NOT_FOUND.test(log) || RUNNERS.some(({ output }) => output.notInstalled?.test(log));
  if (exitCode === 126 || exitCode === 127 || (exitCode !== 0 && isMissing)) return "not-found";
  const runners = runnersOf(resolved.calls);
  if (runners.length === 0 || RUNNERS.some(({ output }) => output.ranTests.test(log))) return undefined;
  if (exitCode !== 0 && runners.some(({ output }) => output.couldNotStart?.test(log))) return "could-not-start";
  return runners.some(({ output }) => output.foundNoTests.test(log)) ? "no-tests" : undefined;
}

/** The modules and symbols that a log says do not exist, each by the last part of its name. */
export function missingNames(log: string): string[] {
  const names = MISSING_NAME.flatMap((pattern) => [...log.matchAll(pattern)].map(([, name = ""]) => name));
  return [...new Set(names.map((name) => name.replace(/\.[cm]?[jt]sx?$/, "").replace(/^.*[/.:]/, "")))].filter(Boolean);
}
