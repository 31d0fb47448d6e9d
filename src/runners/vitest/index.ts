import { operandsOf, type Runner, textOfCall } from "../runner.ts";
import { unitOfSnapshot } from "../snapshots.ts";

const SETTINGS_FILES = /(?:^|\/)(?:vitest(?:[.-][^/]*\.(?:[cm]?[jt]s|json)|\.\w+\.\w+)|vite\.conf(?:ig)?\.\w+)$/;
const MAY_SHARE = /isolate|singleThread|singleFork|single-thread|no-threads/i;
const FLAG_MOVES_SETTINGS = /^(?:-[cr]|--(?:config|root|workspace))(?:=|$)/;
/** Settings are code, so any sign that they continue in another file counts. */
const CONTINUES_ELSEWHERE = /projects|workspace|mergeConfig|extends|\.\.\.|(?:from|import|require)[\s(]*["']\./i;

export const vitest: Runner = {
  name: "vitest",
  ecosystem: "node",
  matches: (call) => /^vitest\b/.test(textOfCall(call)),
  filesNamedBy: (call) => (call.name === "vitest" ? operandsOf(call) : []),
  output: {
    ranTests: /^ +Tests .*\d (?:passed|failed)|^ +Test Files .*failed/m,
    foundNoTests: /^No test files found|^ +Tests +\d+ skipped \(/m,
    couldNotStart: /Startup Error/,
  },
  probe: { kind: "node" },
  narrowsByFile: true,
  async isolatesFiles({ args }, settings) {
    if (args.some((arg) => MAY_SHARE.test(arg) || FLAG_MOVES_SETTINGS.test(arg))) return false;
    if ((await settings(/(?:^|\/)vitest\.(?:workspace|projects)\.\w+$/)).length > 0) return false;
    return !(await settings(SETTINGS_FILES)).some((text) => MAY_SHARE.test(text) || CONTINUES_ELSEWHERE.test(text));
  },
  unitsConcerned: unitOfSnapshot,
  settingsFiles: SETTINGS_FILES,
  settingsKey: "vitest",
};
