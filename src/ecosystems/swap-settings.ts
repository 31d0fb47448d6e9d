import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { type JsonObject, objectAt } from "../core/json.ts";

/** Gives `target` the chosen keys of `other`, and says whether that changed it. */
export function copyKeys(target: JsonObject, other: JsonObject, chosen: (key: string) => boolean): boolean {
  const differing = [...new Set([...Object.keys(target), ...Object.keys(other)])].filter(
    (key) => chosen(key) && !isDeepStrictEqual(target[key], other[key]),
  );
  for (const key of differing) {
    if (key in other) target[key] = other[key];
    else delete target[key];
  }
  return differing.length > 0;
}

/** For formats whose test settings are sections of lines that may stand anywhere. */
export function swapSections(
  source: string,
  tests: string,
  section: RegExp,
  chosen: (section: string) => boolean,
): string {
  const sectionsOf = (text: string): string[] =>
    (text.match(section) ?? []).filter(chosen).map((found) => `${found.trimEnd()}\n`);
  const wanted = sectionsOf(tests);
  if (isDeepStrictEqual(sectionsOf(source), wanted)) return source;
  const swapped = source.replace(section, (found) => (chosen(found) ? (wanted.shift() ?? "") : found));
  return [swapped, ...wanted].join("\n");
}

/** Takes, for each table ("" is the top level), the keys that set up tests. */
export function swapTomlKeys(source: string, tests: string, testKeys: Record<string, readonly string[]>): string {
  const manifest = parseToml(source);
  const other = parseToml(tests);
  if (!manifest || !other) return source;
  let changed = false;
  for (const [name, keys] of Object.entries(testKeys)) {
    const table = name === "" ? manifest : objectAt(manifest, name);
    if (!copyKeys(table, name === "" ? other : objectAt(other, name), (key) => keys.includes(key))) continue;
    if (name !== "") manifest[name] = table;
    changed = true;
  }
  return changed ? stringify(manifest, { numbersAsFloat: true }) : source;
}

export function parseToml(text: string): JsonObject | undefined {
  try {
    return parse(text, { integersAsBigInt: true });
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}
