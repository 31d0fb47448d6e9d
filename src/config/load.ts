import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readText } from "../core/files.ts";
import { parseSettings } from "./parse.ts";
import { SETTINGS_PATH, type Settings } from "./settings.ts";

/** These judge a candidate, so the baseline's win: a patch cannot choose its own examiner. */
const JUDGING = ["command", "setup", "tests"] as const;

export interface TrialSettings {
  settings: Settings;
  /** Judging settings that the checkout has changed, and whose change is not in force. */
  overruled: string[];
}

export function checkoutSettings(root: string): Settings {
  return parseSettings(readText(join(root, SETTINGS_PATH)));
}

export function trialSettings(root: string, baselineText: string | undefined): TrialSettings {
  const checkout = checkoutSettings(root);
  const baseline = parseSettings(baselineText, "in the baseline");
  const fixed = JUDGING.filter((name) => baseline[name] !== undefined);
  return {
    settings: { ...checkout, ...Object.fromEntries(fixed.map((name) => [name, baseline[name]])) },
    overruled: fixed.filter((name) => !isDeepStrictEqual(baseline[name], checkout[name])),
  };
}
