import { nameOf } from "../core/paths.ts";
import { ECOSYSTEMS } from "./index.ts";
import { MAKEFILES } from "./makefile-tests.ts";
import { hasClearTestName, hasDoubtfulTestName, inTestFolder } from "./test-names.ts";
import type { SwapSettings, TestRules } from "./test-rules.ts";

/** Source in languages that have no rules of their own. With nothing to settle a doubtful name, it counts as a test. */
const OTHER_CODE = /\.(?:rb|sh|bash|pl|php|lua|exs?|dart|c|cc|cpp|java|kt|swift|zig)$/;
const OTHER_TEST_NAME =
  /\.(?:test|spec|cy|test-d)\.|\.(?:snap|golden|feature|bats|t|ambr)$|^(?:Test\w+|\w+Tests?)\.(?:java|kt|cs|php|swift|scala)$|^(?:\.rspec|phpunit\.xml.*)$/;

export const TEST_RULES: readonly TestRules[] = ECOSYSTEMS.map(({ tests }) => tests);

/** The rules of the language that a file is written in. */
export function rulesFor(path: string): TestRules | undefined {
  const extension = /\.(\w+)$/.exec(path)?.[1] ?? "";
  return TEST_RULES.find(({ extensions }) => extensions.includes(extension));
}

/** Whether a file is a test, or serves tests, by its path alone. */
export function isTestPath(path: string): boolean {
  if (TEST_RULES.some(({ testSettings }) => testSettings?.test(path))) return true;
  const rules = rulesFor(path);
  if (rules) return rules.isTestPath(path);
  const isNamed = OTHER_CODE.test(path) && (hasClearTestName(path) || hasDoubtfulTestName(path));
  return isNamed || inTestFolder(path) || OTHER_TEST_NAME.test(nameOf(path));
}

const SHARED_SETTINGS = new Map(
  [MAKEFILES, ...TEST_RULES.map(({ sharedSettings = {} }) => sharedSettings)].flatMap((each) => Object.entries(each)),
);

export function settingsSwapFor(path: string): SwapSettings | undefined {
  return SHARED_SETTINGS.get(nameOf(path));
}
