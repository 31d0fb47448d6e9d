export const EXCERPT_LINES = 14;
const LONGEST_LINE = 200;
/** Such as the statement that raised the error. */
const LINES_BEFORE_ERROR = 2;

/** The line with which a runner or a compiler opens one failure. */
const HEADING =
  /^\s*(?:not ok\b|--- FAIL|(?:FAIL|ERROR): \S|(?:Failure|Error):\s*$|Failure: \S|\d+\) (?:Failure|Error):|thread .* panicked|panic:|error(?:\[\w+\]):)|^\S+(?::\d+){1,2}:(?: (?:fatal )?error:|\S+:FAIL\b)|\berror TS\d+:|\*\*\*(?:Failed|Exception|Timeout)/;
/** These also match totals, so only the last is of use. */
const FAILURE = /^\s*(?:FAIL\b|✖|✗|●|\d+\) |E {2,}\S|error:|[\w.]*(?:Error|Exception)\b)/;
/** Python prints the code and the frames first, and the error last. */
const ERROR_LINES = [/^E {2,}\S/, /^[\w.]*(?:Error|Exception)\b/, HEADING];
/** Frames inside the runtime, and what a package manager adds after a script has failed. */
const NOISE =
  /node:(?:internal|async_hooks)|^\s*at .*(?:node_modules\/|preload\.cjs|\(<anonymous>\))|^npm (?:error|ERR!) (?:A complete log|code|path|command)|^\s*duration_ms:|^\s*$/;

interface ExcerptOptions {
  most?: number;
  /** The name of the test whose failure is wanted. */
  test?: string;
  /** The text is one test's message, and no log of a run. */
  isOneFailure?: boolean;
}

/** The part of a text that tells why something failed. */
export function excerptOf(text: string, { most = EXCERPT_LINES, test, isOneFailure }: ExcerptOptions = {}): string {
  const lines = text
    .split("\n")
    .map((line) => line.replace(/\r$/, "").replace(/^.*\r/, "").slice(0, LONGEST_LINE))
    .filter((line) => !NOISE.test(line));
  const endStart = Math.max(0, lines.length - most);
  const found = isOneFailure ? startOfError(lines) : startOfFailure(lines, test);
  const start = found >= 0 && found < endStart ? found : endStart;
  return lines.slice(start, start + most).join("\n");
}

function startOfError(lines: readonly string[]): number {
  const error = ERROR_LINES.map((pattern) => lines.findIndex((line) => pattern.test(line))).find((at) => at >= 0);
  return Math.max(0, (error ?? 0) - LINES_BEFORE_ERROR);
}

function startOfFailure(lines: readonly string[], test = ""): number {
  const ownName = test.split(" > ").at(-1) ?? "";
  const starts = [
    lines.findIndex((line) => HEADING.test(line) && line.includes(ownName)),
    lines.findIndex((line) => HEADING.test(line)),
    lines.findLastIndex((line) => FAILURE.test(line)),
  ];
  return starts.find((at) => at >= 0) ?? -1;
}
