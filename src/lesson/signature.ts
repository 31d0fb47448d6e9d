import { shortDigest } from "../core/digest.ts";
import type { Evidence, Signature } from "../core/records.ts";

const MOST_LINES = 4;
const MOST_WORDS = 60;
const SHORTEST_LINE = 12;

const TELLING =
  /^not ok|error|exception|fail|fatal|panic|cannot|can't|could not|unable|denied|refused|not found|no such|timed? ?out|invalid|expected|missing/i;
/** What many unrelated failures print alike. */
const COMMONPLACE =
  /^(?:\[dojo:|at |File "|Traceback|npm (?:error|ERR!)|[#>ℹ] |\W*$|throw err|\w+: \[ ?$|make(?:\[\d+\])?: \*\*\*|exit (?:status|code)|Node\.js v|FAIL(?:ED)?$|(?:code|name|operator|failureType|stack|location|duration_ms|actual|expected|generatedMessage): |error: \|-?$|(?:Assertion\w*(?: \[\w+\])?: )?Expected values to be)/;
const FILLER = new Set(
  "the and for with not was are has its that this from when before after use you your but can".split(" "),
);

/** The lines by which a person would know a failure again. */
export function tellingLines(excerpt: string): string[] {
  const lines = [...new Set(excerpt.split("\n").map((line) => line.trim()))].filter((line) => !COMMONPLACE.test(line));
  const telling = lines.filter((line) => TELLING.test(line));
  return telling.length > 0 ? telling.slice(0, MOST_LINES) : lines.slice(-MOST_LINES);
}

export function signatureOf(lines: readonly string[]): Signature {
  const words = wordsIn(lines.map(withoutFolders).join(" ")).slice(0, MOST_WORDS);
  return { lines: lineDigests(lines), words: words.map(wordDigest).sort() };
}

/** Where `prefer` failed too, the error may be the machine's. Records of earlier versions hold a signature even then. */
export function showsFailure({ outcome, signature, trials: [latest] }: Evidence): boolean {
  const preferWorked = latest !== undefined && (latest.scores.prefer.failed === 0 || latest.fixed.length > 0);
  return signature.lines.length + signature.words.length > 0 && (outcome === "proven" || preferWorked);
}

/** Blind to what differs from one occurrence to the next: folders, numbers and ids. */
export function lineDigests(lines: readonly string[]): string[] {
  const shapes = lines.map((line) =>
    withoutFolders(line.slice(0, 200))
      .toLowerCase()
      .replace(/\b[0-9a-f-]*\d[0-9a-f-]*\b|\d+/g, "0")
      .replace(/\s+/g, " ")
      .trim(),
  );
  return [...new Set(shapes)].filter((shape) => shape.length >= SHORTEST_LINE).map((shape) => shortDigest(shape));
}

export function wordsIn(text: string): string[] {
  const words = new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  return [...words].filter((word) => word.length > 1 && !/^\d+$/.test(word) && !FILLER.has(word));
}

export function wordDigest(word: string): string {
  return shortDigest(word).slice(0, 8);
}

function withoutFolders(line: string): string {
  return line.replace(/[^\s'"(]*\//g, "");
}
