import { isTooDeep, MOST_LEVELS } from "../../core/json.ts";
import { syntaxProblem } from "../../core/syntax-hints.ts";

/** Each edit parses the file again. */
const LARGEST_SETTINGS = 256 * 1024;

export type Path = (string | number)[];

/** A settings file that is edited in place, so that its comments and layout stay. */
export interface SettingsDocument {
  value(): unknown;
  /** An index one past the end appends. */
  set(path: Path, value: unknown): void;
  /** Takes with it each object or list that it leaves with nothing in it, not even a comment. */
  remove(path: Path): void;
  text(): string;
}

export function readWithinLimits<Value>(text: string, parse: () => Value): Value {
  if (text.length > LARGEST_SETTINGS) throw new Error("it is over 256 kB");
  try {
    const value = parse();
    if (!isTooDeep(value)) return value;
  } catch (error) {
    // The parsers recurse, so the stack can end before the levels are counted.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new Error(`it nests more than ${MOST_LEVELS} levels deep`);
}

/** A parser would take the whole file for one line, and so perhaps for one comment. */
export function requireLineFeeds(text: string): void {
  if (/\r(?!\n)/.test(text)) throw new Error("its lines end in a bare carriage return");
}

export function syntaxError(text: string, line: number, complaint: string): Error {
  return new Error(`line ${line}: ${syntaxProblem(text, line, complaint)}`);
}

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** `value` inside the objects and lists that a path names. */
export function nested(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, key) => (typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined),
    root,
  );
}
