import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { KeyPath } from "../client.ts";
import { lineEndOf, nested, readWithinLimits, requireLineFeeds, syntaxError, valueAt } from "./document.ts";

const VALUE = String.raw`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\[(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*\n|[^\]"'#])*\]`;

/** No TOML library keeps comments, so a table is edited as text, and the result is read back to check it. */
export function withTable(text: string, table: KeyPath, value: JsonObject | undefined): string {
  const expected = readToml(text);
  const [parent, present] = [valueAt(expected, table.slice(0, -1)), valueAt(expected, table)];
  const wanted = value && { ...(isObject(present) && present), ...value };
  if (isDeepStrictEqual(present, wanted)) return text;

  const eol = lineEndOf(text);
  const ended = text === "" || text.endsWith("\n") ? text : text + eol;
  const name = table.map((key) => `["']?${key}["']?`).join(String.raw`\s*\.\s*`);
  const sections = (suffix: string): RegExp =>
    new RegExp(
      String.raw`(?:(?<=\n)\r?\n)?^[ \t]*\[\s*${name}${suffix}\s*\].*\r?\n(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#[].*\r?\n)*`,
      "gm",
    );
  const edited =
    value === undefined
      ? ended.replace(sections(String.raw`(?:\.[^\]]+)?`), (lines) => (lines.match(/^[ \t]*#.*\r?\n/gm) ?? []).join(""))
      : present === undefined
        ? ended + (ended && eol) + `${stringify(nested(table, value)).trim()}\n`.replaceAll("\n", eol)
        : ended.replace(sections(""), (lines) => withKeys(lines, value, eol));
  const changed = ended === text ? edited : edited.replace(/\r?\n$/, "");

  const others = (settings: JsonObject, siblings: unknown): unknown => [
    { ...settings, [table[0] ?? ""]: null },
    { ...(isObject(siblings) && siblings), [table.at(-1) ?? ""]: null },
  ];
  try {
    const result = readToml(changed);
    const isRestSame = isDeepStrictEqual(others(result, valueAt(result, table.slice(0, -1))), others(expected, parent));
    if (isRestSame && isDeepStrictEqual(valueAt(result, table), wanted)) return changed;
  } catch {
    // An inline table cannot be added to.
  }
  throw new Error(`${table.join(".")} is written in a form that Dojo cannot edit`);
}

function withKeys(section: string, value: JsonObject, eol: string): string {
  return Object.entries(value).reduce((lines, [key, part]) => {
    const statement = stringify({ [key]: part }).trim();
    const old = new RegExp(String.raw`^([ \t]*)${key}\s*=\s*(?:${VALUE})`, "m");
    return old.test(lines) ? lines.replace(old, (_, indent) => indent + statement) : lines + statement + eol;
  }, section);
}

/** In plain objects, so that they can be compared. */
export function readToml(text: string): JsonObject {
  requireLineFeeds(text);
  try {
    return structuredClone(readWithinLimits(text, () => parse(text, { integersAsBigInt: "asNeeded" })));
  } catch (error) {
    throw error instanceof TomlError ? syntaxError(text, error.line, error.message) : error;
  }
}
