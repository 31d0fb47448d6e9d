import { parse, TomlError } from "smol-toml";
import type * as z from "zod/mini";
import { DojoError, type ErrorCode } from "../core/errors.ts";
import { isTooDeep, MOST_LEVELS } from "../core/json.ts";
import { syntaxProblem } from "../core/syntax-hints.ts";
import { escapeRegExp } from "../core/words.ts";
import { type Mistake, mistakeIn } from "./mistake.ts";

export const LARGEST_FILE = 256 * 1024;

/** A file that a user wrote, and the means to tell them what is wrong in it. */
export class TomlFile {
  readonly #lines: string[];
  readonly #headings = new Map<string, number[]>();

  /** `origin` says which copy of the file this is, as in "in HEAD". */
  constructor(
    text: string,
    private readonly path: string,
    private readonly code: ErrorCode,
    private readonly origin = "",
  ) {
    if (text.length > LARGEST_FILE) throw this.refuse(undefined, "the file is over 256 kB", "Shorten it.");
    // The parser would keep each CR inside a text of several lines, and a shell takes it for part of a word.
    this.#lines = text.split(/\r?\n/);
  }

  table(): Record<string, unknown> {
    const text = this.#lines.join("\n");
    if (text.includes("\0")) throw this.refuse(undefined, "the file is UTF-16 or binary", "Save it as UTF-8.");
    if (text.includes("\r"))
      throw this.refuse(undefined, "its lines end in CR alone", "Save it with LF or CRLF line ends.");
    try {
      const table = parse(text);
      if (!isTooDeep(table)) return table;
      throw this.refuse(undefined, `it nests more than ${MOST_LEVELS} levels deep`, "Flatten it.");
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const hint = 'Write each setting as name = "value", with straight quotes and ordinary spaces.';
      throw this.refuse(error.line, syntaxProblem(text, error.line, error.message), hint);
    }
  }

  /** Reads the whole file as settings. */
  settings<Schema extends z.ZodMiniObject>(schema: Schema): z.output<Schema> {
    return this.check(schema, this.table(), undefined, "setting");
  }

  /** Reads one table, which starts at the line `from`. */
  check<Schema extends z.ZodMiniObject>(
    schema: Schema,
    table: unknown,
    from?: number,
    noun?: string,
  ): z.output<Schema> {
    const result = schema.safeParse(table);
    if (result.success) return result.data;
    throw this.blame(mistakeIn(schema, table, result.error.issues, noun), from);
  }

  /** Lays a mistake at its own line, or at the nearest line above it that can be found. */
  blame({ path, problem, hint }: Mistake, from?: number): DojoError {
    const line = path.reduce<number | undefined>((above, step, at) => {
      const parent = String(path[at - 1]);
      if (typeof step === "number") return this.lineOfTable(parent, step) ?? above;
      const name = String(step);
      return (at > 0 ? this.lineOf(`${parent}.${name}`) : undefined) ?? this.lineOf(name, above) ?? above;
    }, from);
    return this.refuse(line || undefined, problem, hint);
  }

  refuse(line: number | undefined, problem: string, hint: string): DojoError {
    const place = [line === undefined ? this.path : `${this.path}:${line}`, this.origin].join(" ").trim();
    return new DojoError(this.code, `${place}: ${problem}.`, hint);
  }

  /** The first line that sets a key or heads a table, after the line `from`. */
  lineOf(name: string, from = 0): number | undefined {
    // A regular expression has a size limit of its own.
    if (name.length > 1000) return undefined;
    const start = new RegExp(`^\\s*\\[*["']?${escapeRegExp(name)}["']?\\s*[=.\\]]`);
    return this.#lines.findIndex((line, at) => at >= from && start.test(line)) + 1 || undefined;
  }

  /** The line that heads one table of a list. */
  lineOfTable(name: string, index: number): number | undefined {
    if (!this.#headings.has(name)) {
      const heads = (line: string): boolean => /^\s*\[\[\s*([\w-]+)\s*\]\]/.exec(line)?.[1] === name;
      this.#headings.set(
        name,
        this.#lines.flatMap((line, at) => (heads(line) ? [at + 1] : [])),
      );
    }
    return this.#headings.get(name)?.[index];
  }
}
