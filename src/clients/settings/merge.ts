import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, stringify } from "smol-toml";
import { isObject, type JsonObject, objectAt } from "../../core/json.ts";
import type { KeyPath, Wiring } from "../client.ts";
import { jsonDocument, type Path, type SettingsDocument, yamlDocument } from "./document.ts";

const OWN_HOOK = /dojo(?:\.js)?['"]? hook [a-z]+\b/;
const OWN_FILE = "// Written by `dojo connect`.";

/** The file's text with Dojo wired in, or taken out. Undefined is no file. It throws where the file cannot be read. */
export function rewire(wiring: Wiring, text: string | undefined, connect: boolean): string | undefined {
  if (text === undefined && !connect) return undefined;
  if (wiring.format === "whole") {
    if (text !== undefined && !text.startsWith(OWN_FILE)) throw new Error("it is not the file that Dojo wrote");
    return connect ? wiring.text : undefined;
  }
  if (wiring.format === "toml") return withTable(text ?? "", wiring.table, wiring.value, connect);

  const document = (wiring.format === "json" ? jsonDocument : yamlDocument)(text ?? "");
  const before = document.value();
  if (!isObject(before)) throw new Error("it does not hold an object");
  const { base = {}, values = [], entries = [] } = wiring;
  for (const [key, value] of Object.entries(connect ? base : {}))
    if (before[key] === undefined) document.set([key], value);
  for (const [path, value] of values) {
    // What the user has added to the server's entry, such as variables, stays.
    const present = valueAt(document.value(), path);
    if (!connect) drop(document, path);
    else if (!isObject(present)) document.set(path, value);
    else
      for (const [key, part] of Object.entries(value as JsonObject))
        if (!isDeepStrictEqual(present[key], part) && key !== "enabled") document.set([...path, key], part);
  }
  for (const [path, entry] of entries) setEntry(document, path, connect ? entry : undefined);
  const after = document.value();
  if (isDeepStrictEqual(after, before)) return text;
  return isDeepStrictEqual(after, base) && !/\/\/|\/\*|#/.test(document.text()) ? undefined : document.text();
}

export function readSettings(path: string, text: string): JsonObject | undefined {
  const value = path.endsWith(".toml")
    ? parseToml(text)
    : (path.endsWith(".yaml") ? yamlDocument : jsonDocument)(text).value();
  return isObject(value) ? value : undefined;
}

export function mentionsHook(text: string): boolean {
  return OWN_HOOK.test(text);
}

function setEntry(document: SettingsDocument, path: KeyPath, entry: unknown): void {
  const listed = (): unknown[] => {
    const list = valueAt(document.value(), path) ?? [];
    if (!Array.isArray(list)) throw new Error(`${path.join(".")} is not a list`);
    return list;
  };
  const isOwn = (each: unknown): boolean => OWN_HOOK.test(JSON.stringify(each));
  if (isDeepStrictEqual(listed().filter(isOwn), entry === undefined ? [] : [entry])) return;
  for (const [at, each] of [...listed().entries()].reverse()) {
    // The user may have put a hook of their own into Dojo's group.
    const group: unknown[] = isObject(each) && Array.isArray(each.hooks) ? each.hooks : [each];
    if (group.every(isOwn) && group.length > 0) drop(document, [...path, at]);
    else
      for (const [inner, hook] of [...group.entries()].reverse())
        if (isOwn(hook)) drop(document, [...path, at, "hooks", inner]);
  }
  if (entry !== undefined)
    listed().length === 0 ? document.set(path, [entry]) : document.set([...path, listed().length], entry);
}

/** Takes with it each object or list that it leaves empty. */
function drop(document: SettingsDocument, path: Path): void {
  if (valueAt(document.value(), path) === undefined) return;
  const parent = valueAt(document.value(), path.slice(0, -1));
  if (path.length > 1 && Object.keys(parent ?? {}).length === 1) drop(document, path.slice(0, -1));
  else document.set(path, undefined);
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, key) => (typeof value === "object" && value !== null ? (value as JsonObject)[key] : undefined),
    root,
  );
}

/** No TOML library keeps comments, so the table is added and taken out as text. */
function withTable(text: string, table: KeyPath, value: JsonObject, connect: boolean): string | undefined {
  const name = table.join(".");
  const present = valueAt(parseToml(text), table);
  if (
    connect
      ? isObject(present) && Object.entries(value).every(([key, part]) => isDeepStrictEqual(present[key], part))
      : present === undefined
  )
    return text;
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const own = new RegExp(
    `(?:\\r?\\n)?^\\[${name.replaceAll(".", "\\.")}(?:\\.[\\w-]+)?\\].*\\r?\\n(?:(?![[#]|\\r?$).*(?:\\r?\\n|$))*`,
    "gm",
  );
  const rest = text.replace(own, "");
  const block = stringify(
    table.reduceRight<JsonObject>((inner, key) => ({ [key]: inner }), {
      ...objectAt({ present }, "present"),
      ...value,
    }),
  ).trimEnd();
  const changed = connect
    ? `${rest}${rest === "" ? "" : rest.endsWith("\n") ? eol : eol + eol}${block.replaceAll("\n", eol)}${eol}`
    : rest;
  if (valueAt(parseToml(rest), table) !== undefined)
    throw new Error(`${name} is written in a form that Dojo cannot edit`);
  parseToml(changed);
  return changed.trim() === "" ? undefined : changed;
}
