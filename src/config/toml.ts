import { parse, TomlError } from "smol-toml";
import type * as z from "zod/mini";
import { DojoError, type ErrorCode } from "../core/errors.ts";
import { escapeRegExp } from "../core/words.ts";

const LARGEST_FILE = 256 * 1024;

/** A file that a user wrote, and the means to tell them what is wrong in it. */
export class TomlFile {
  /** `origin` says which copy of the file this is, as in "in HEAD". */
  constructor(
    private readonly text: string,
    private readonly path: string,
    private readonly code: ErrorCode,
    private readonly origin = "",
  ) {}

  table(): Record<string, unknown> {
    const { text } = this;
    if (text.length > LARGEST_FILE) throw this.refuse(undefined, "the file is over 256 kB", "Shorten it.");
    if (text.includes("\0")) throw this.refuse(undefined, "the file is UTF-16 or binary", "Save it as UTF-8.");
    if (/\r(?!\n)/.test(text))
      throw this.refuse(undefined, "its lines end in CR alone", "Save it with LF or CRLF line ends.");
    try {
      return parse(text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const problem = (error.message.split("\n")[0] ?? "").replace("Invalid TOML document: ", "");
      const hint = 'Write each setting as name = "value", with straight quotes and ordinary spaces.';
      throw this.refuse(error.line, problem, hint);
    }
  }

  /** Reads a file of flat settings. Each error of the schema names what its setting takes. */
  settings<Schema extends z.ZodMiniObject>(schema: Schema): z.output<Schema> {
    const result = schema.safeParse(this.table());
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    if (issue?.code === "unrecognized_keys" && issue.path.length === 0) {
      const [name = ""] = issue.keys;
      const names = Object.keys(schema.shape).join(", ");
      throw this.refuse(this.lineOf(name), `there is no setting "${name}"`, `The settings are ${names}.`);
    }
    const name = String(issue?.path[0]);
    throw this.refuse(
      this.lineOf(name),
      `"${name}" must be ${issue?.message}`,
      "Correct the value, or remove the line.",
    );
  }

  refuse(line: number | undefined, problem: string, hint: string): DojoError {
    const place = [line === undefined ? this.path : `${this.path}:${line}`, this.origin].join(" ").trim();
    return new DojoError(this.code, `${place}: ${problem}.`, hint);
  }

  /** The first line that sets a key or heads a table, after the line `from`. */
  lineOf(name: string, from = 0): number | undefined {
    const start = new RegExp(`^\\s*\\[*["']?${escapeRegExp(name)}["']?\\s*[=.\\]]`);
    return this.text.split("\n").findIndex((line, at) => at >= from && start.test(line)) + 1 || undefined;
  }

  /** The line that heads one table of a list. */
  lineOfTable(name: string, index: number): number | undefined {
    const heading = new RegExp(`^\\s*\\[\\[\\s*${name}\\s*\\]\\]`);
    return this.text.split("\n").flatMap((line, at) => (heading.test(line) ? [at + 1] : []))[index];
  }
}
