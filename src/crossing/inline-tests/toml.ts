import { parse, stringify, TomlError } from "smol-toml";
import { type JsonObject, objectAt } from "../../core/json.ts";
import { adoptKeys, type Graft } from "./graft.ts";

export const graftPyproject = tomlGraft({ tool: ["pytest", "coverage", "tox"] });

export const graftCargoToml = tomlGraft({
  "": ["test"],
  package: ["autotests"],
  lib: ["test", "doctest", "harness"],
  profile: ["test"],
  workspace: ["default-members"],
});

/** Takes, for each table ("" is the top level), the keys that configure tests. */
function tomlGraft(testKeys: Record<string, string[]>): Graft {
  return (source, tests) => {
    const manifest = parseTable(source);
    const donor = parseTable(tests);
    if (!manifest || !donor) return source;
    let changed = false;
    for (const [name, keys] of Object.entries(testKeys)) {
      const table = name === "" ? manifest : objectAt(manifest, name);
      if (!adoptKeys(table, name === "" ? donor : objectAt(donor, name), (key) => keys.includes(key))) continue;
      if (name !== "") manifest[name] = table;
      changed = true;
    }
    return changed ? stringify(manifest, { numbersAsFloat: true }) : source;
  };
}

function parseTable(text: string): JsonObject | undefined {
  try {
    return parse(text, { integersAsBigInt: true });
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}
