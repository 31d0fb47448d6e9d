import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readText } from "../core/files.ts";
import { parseSettings } from "./parse.ts";
import { SETTINGS_PATH } from "./paths.ts";
import type { Settings } from "./settings.ts";

/** These settings judge a candidate. The baseline's values win, so that a patch cannot choose how it is judged. */
const JUDGING = [
  "command",
  "setup",
  "services",
  "tests",
  "known_failing",
  "ignore_existing",
  "junit",
  "holdout",
  "checks",
] as const;

export interface TrialSettings {
  settings: Settings;
  /** Judging settings that the checkout has changed, and whose change is not in force. */
  overruled: string[];
  /** Judging settings that are in force though the baseline lacks them. */
  uncommitted: string[];
  /** The baseline's own `carry`. Only that can give a sandbox a file of variables. */
  committedCarry?: string[];
}

export function checkoutSettings(root: string): Settings {
  return parseSettings(readText(join(root, SETTINGS_PATH)));
}

export function trialSettings(root: string, baselineText: string | undefined): TrialSettings {
  const checkout = checkoutSettings(root);
  const baseline = parseSettings(baselineText, "in the baseline");
  const committed = JUDGING.filter((name) => baseline[name] !== undefined);
  const settings: Settings = {
    ...checkout,
    // Excusing a test is never the patch's to do, even where the baseline says nothing.
    known_failing: undefined,
    checks: undefined,
    tests: checkout.tests?.filter((pattern) => !pattern.startsWith("!")),
    ...Object.fromEntries(committed.map((name) => [name, baseline[name]])),
  };
  // An empty server more can excuse nothing, and a patch that starts to use one would fail without it.
  const added = checkout.services?.filter(
    ({ name, start, exports }) =>
      start === undefined &&
      Object.keys(exports).length === 0 &&
      !settings.services?.some((each) => each.name === name),
  );
  if (added?.length) settings.services = [...(settings.services ?? []), ...added];
  return {
    settings,
    overruled: JUDGING.filter((name) => !isDeepStrictEqual(settings[name], checkout[name])),
    committedCarry: baseline.carry,
    uncommitted: JUDGING.filter((name) => baseline[name] === undefined && settings[name] !== undefined),
  };
}
