import { objectAt, parseObject } from "../../core/json.ts";
import { adoptKeys, type Graft } from "./graft.ts";

const RUNNER_KEYS = new Set(["jest", "mocha", "vitest", "ava", "tap", "nyc", "c8", "jasmine"]);

export const graftPackageJson: Graft = (source, tests, resolved) => {
  const manifest = parseObject(source);
  const donor = parseObject(tests);
  if (!manifest || !donor) return source;
  const scripts = objectAt(manifest, "scripts");
  const examines = (name: string): boolean => resolved.scripts.has(name) || /test|spec|e2e/.test(name);
  const scriptsChanged = adoptKeys(scripts, objectAt(donor, "scripts"), examines);
  const settingsChanged = adoptKeys(manifest, donor, (key) => RUNNER_KEYS.has(key));
  if (!scriptsChanged && !settingsChanged) return source;
  // A formatter's check may be part of the command, so the indentation stays.
  return `${JSON.stringify({ ...manifest, scripts }, null, /^[ \t]+/m.exec(source)?.[0])}\n`;
};
