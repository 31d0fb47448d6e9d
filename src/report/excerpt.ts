export const EXCERPT_LINES = 14;
const LONGEST_LINE = 200;

const FAILURE =
  /^\s*(?:not ok\b|FAIL\b|--- FAIL|✖|✗|●|\d+\) |E {2,}\S|panic:|thread .* panicked|error(?:\[\w+\])?:|\w*Error\b)/;
/** Frames inside the runtime, and what a package manager adds after a script has failed. */
const NOISE =
  /node:(?:internal|async_hooks)|^\s*at .*(?:node_modules\/|preload\.cjs|\(<anonymous>\))|^npm (?:error|ERR!) (?:A complete log|code|path|command)|^\s*duration_ms:|^\s*$/;

/** The part of a log that tells why it failed: its end, or its first failure where only passes and totals follow. */
export function excerptOf(log: string, from: "start" | "failure" = "failure", most = EXCERPT_LINES): string {
  const lines = log
    .split("\n")
    .map((line) => line.replace(/\r$/, "").replace(/^.*\r/, "").slice(0, LONGEST_LINE))
    .filter((line) => !NOISE.test(line));
  if (from === "start") return lines.slice(0, most).join("\n");
  const endStart = Math.max(0, lines.length - most);
  const tapFailure = lines.findIndex((line) => /^\s*not ok\b/.test(line));
  const failure = tapFailure >= 0 ? tapFailure : lines.findLastIndex((line) => FAILURE.test(line));
  const start = failure >= 0 && failure < endStart ? failure : endStart;
  return lines.slice(start, start + most).join("\n");
}
