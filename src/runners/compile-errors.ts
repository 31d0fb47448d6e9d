import { type Cause, isFailing, type Observation } from "../core/evidence.ts";
import { nameOf } from "../core/paths.ts";
import { type TestId, WHOLE_COMMAND } from "../core/test-id.ts";

/** Only a compiler or a loader says these, and only of the code that it was given. */
const PLAIN = [
  /^FAIL\s+\S+ \[build failed\]/m,
  /^error: could not compile (?!.*signal)/m,
  /Jest encountered an unexpected token/,
];
/** Any program may print these, so they count only beside the name of a changed file. */
const ABOUT_A_FILE = [
  /^(?:file:\/\/)?\/?\S+:\d+\n.*\n.*\n+SyntaxError: (?!.*JSON)/gm,
  /^\s*SyntaxError: \/?\S+: .*\(\d+:\d+\)/gm,
  /File ".+", line \d+\n(?:.*\n){0,3}?(?:E +)?(?:Syntax|Indentation|Tab)Error: /g,
  /(?:Transform failed with \d+ errors?|Parse failure|Failed to parse source|PARSE_ERROR)(?:.*\n){0,5}.*/g,
  /^\S+[(:]\d+[,:]\d+\)?(?::| -) error TS\d+/gm,
  /^\S+:\d+:\d+: (?:fatal |syntax )?error[:,]/gm,
  /^\S+: (?:line )?\d+: (?:\S+: )?syntax error/gim,
];

/** The failures of a run that come from code which does not compile. Running it again cannot change those. */
export function compileFailures(
  { tests, succeeded, timedOut }: Observation,
  messages: ReadonlyMap<TestId, string>,
  log: string,
  changedPaths: readonly string[],
): Map<TestId, Cause> {
  const found = new Map<TestId, Cause>();
  if (succeeded || timedOut) return found;
  const names = [...new Set(changedPaths.map(nameOf))];
  const isAboutChange = (text: string): boolean =>
    ABOUT_A_FILE.some((pattern) => text.match(pattern)?.some((each) => names.some((name) => each.includes(name))));
  const saysSo = (text: string): boolean => PLAIN.some((pattern) => pattern.test(text)) || isAboutChange(text);
  let inLog: boolean | undefined;
  const logSaysSo = (): boolean => (inLog ??= isAboutChange(log));
  if (tests.size === 0 && saysSo(log)) found.set(WHOLE_COMMAND, "compile");
  for (const [test, state] of tests) {
    if (!isFailing(state)) continue;
    const message = messages.get(test) ?? "";
    // A loader's error may leave it to the log to say where.
    const isVague = test.kind === "unit" && (message === "" || /SyntaxError|Parse fail|Failed to parse/.test(message));
    if ((test.kind === "unit" ? saysSo(message) : isAboutChange(message)) || (isVague && logSaysSo()))
      found.set(test, "compile");
  }
  return found;
}
