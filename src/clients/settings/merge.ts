import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { KeyPath, SettingsEdit } from "../client.ts";
import { type SettingsDocument, valueAt } from "./document.ts";
import { JsonDocument } from "./json.ts";
import { readToml, withTable } from "./toml.ts";
import { YamlDocument } from "./yaml.ts";

const OWN_HOOK = /dojo(?:\.js)?['"]?\s+hook\s+[a-z]+\b/;
const COMMENT = /(?<!:)\/\/|\/\*|#/;
/** A longer file is not worth three more readings. */
const LONGEST_BLANK = 1024;
const OWN_FILE = "// Written by `dojo connect`.";

/** The file's text with Dojo's settings added or removed. Undefined is no file. It throws where the file cannot be read. */
export function applySettingsEdit(edit: SettingsEdit, text: string | undefined, connect: boolean): string | undefined {
  if (text === undefined && !connect) return undefined;
  if (edit.format === "whole") {
    if (text === undefined || text.startsWith(OWN_FILE)) return connect ? edit.text : undefined;
    if (connect) throw new Error("it is not the file that Dojo wrote");
    return text;
  }
  if (edit.format === "toml") {
    const changed = withTable(text ?? "", edit.table, connect ? edit.value : undefined);
    return changed === text || changed.trim() !== "" ? changed : undefined;
  }

  const document = new (edit.format === "json" ? JsonDocument : YamlDocument)(text ?? "");
  const before = document.value();
  if (!isObject(before)) throw new Error("it does not hold an object");
  const { required = {}, blank = {}, values = [], entries = [] } = edit;
  for (const [path] of connect ? [...values, ...entries] : []) requireObjectsAbove(before, path);
  const untouched = document.text();
  for (const [key, value] of Object.entries(connect ? { ...(text === undefined && blank), ...required } : {}))
    if (before[key] === undefined) document.set([key], value);
  // No path lies inside another, so one reading serves every edit.
  for (const [path, value] of values)
    setServer(document, path, valueAt(before, path), connect ? (value as JsonObject) : undefined);
  for (const [path, entry] of entries)
    setEntry(document, path, valueAt(before, path) ?? [], connect ? entry : undefined);
  const changed = document.text();
  if (changed === untouched) return text;
  const saysNothing = isDeepStrictEqual({ ...blank, ...(document.value() as JsonObject) }, { ...blank, ...required });
  return saysNothing && !COMMENT.test(changed) ? undefined : changed;
}

/** Whether the file holds nothing of Dojo's, and so little else that taking Dojo out again would leave no file. */
export function isBlank(edit: SettingsEdit, text: string): boolean {
  if (text.length > LONGEST_BLANK || applySettingsEdit(edit, text, false) !== text) return false;
  return applySettingsEdit(edit, applySettingsEdit(edit, text, true), false) === undefined;
}

export function readSettings(path: string, text: string): JsonObject | undefined {
  const value = path.endsWith(".toml")
    ? readToml(text)
    : new (path.endsWith(".yaml") ? YamlDocument : JsonDocument)(text).value();
  return isObject(value) ? value : undefined;
}

export function mentionsHook(text: string): boolean {
  return OWN_HOOK.test(text);
}

function requireObjectsAbove(settings: JsonObject, path: KeyPath): void {
  for (let length = 1; length < path.length; length++) {
    const above = path.slice(0, length);
    if (!isObject(valueAt(settings, above) ?? {})) throw new Error(`${above.join(".")} is not an object`);
  }
}

/** What the user has added to the server's entry, such as variables, stays. */
function setServer(document: SettingsDocument, path: KeyPath, present: unknown, server: JsonObject | undefined): void {
  if (server === undefined) {
    if (present !== undefined) document.remove(path);
  } else if (!isObject(present)) document.set(path, server);
  else
    for (const [key, part] of Object.entries(server))
      if (!isDeepStrictEqual(present[key], part) && key !== "enabled") document.set([...path, key], part);
}

function setEntry(document: SettingsDocument, path: KeyPath, listed: unknown, entry: unknown): void {
  if (!Array.isArray(listed)) throw new Error(`${path.join(".")} is not a list`);
  const isOwn = (each: unknown): boolean => OWN_HOOK.test(JSON.stringify(each));
  const own = listed.filter(isOwn);
  if (isDeepStrictEqual(own, entry === undefined ? [] : [entry])) return;
  // The new one goes in first, so that its list keeps its place in the file.
  const old = [...listed.entries()].reverse();
  if (entry !== undefined) document.set([...path, old.length], entry);
  for (const [at, each] of old) {
    // The user may have put a hook of their own into Dojo's group.
    const group: unknown[] = isObject(each) && Array.isArray(each.hooks) ? each.hooks : [each];
    if (group.every(isOwn) && group.length > 0) document.remove([...path, at]);
    else
      for (const [inner, hook] of [...group.entries()].reverse())
        if (isOwn(hook)) document.remove([...path, at, "hooks", inner]);
  }
}
