import { objectAt, parseObject } from "../../core/json.ts";
import { copyKeys } from "../swap-settings.ts";
import { hasClearTestName, hasDoubtfulTestName, inTestFolder, speaksOf } from "../test-names.ts";
import type { SwapSettings, TestRules } from "../test-rules.ts";
import { imports } from "./imports.ts";
import { inlineTests, isPlainModule } from "./inline-tests.ts";

/** The test tools that Dojo knows by their settings alone. */
const TOOL_KEYS = ["ava", "tap", "nyc", "c8", "jasmine"];

const swapPackageJson: SwapSettings = (source, tests, context) => {
  const manifest = parseObject(source);
  const other = parseObject(tests);
  if (!manifest || !other) return source;
  const scripts = objectAt(manifest, "scripts");
  const runsTests = (name: string): boolean => context.scripts.has(name) || speaksOf(/test|spec|e2e/, name);
  const scriptsChanged = copyKeys(scripts, objectAt(other, "scripts"), runsTests);
  const settingsChanged = copyKeys(manifest, other, (key) => [...context.runnerKeys, ...TOOL_KEYS].includes(key));
  if (!scriptsChanged && !settingsChanged) return source;
  // A formatter's check may be part of the command, so the indentation stays.
  return `${JSON.stringify({ ...manifest, scripts }, null, /^[ \t]+/m.exec(source)?.[0])}\n`;
};

export const tests: TestRules = {
  extensions: ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"],
  isTestPath: (path) => inTestFolder(path) || hasClearTestName(path),
  isTestFile: async (path, tree) =>
    hasDoubtfulTestName(path) && !(await isPlainModule(path, (await tree.text(path)) ?? "")),
  // The settings of npm and Yarn can put another program in place of the tests.
  testSettings:
    /(?:^|\/)(?:\.(?:npmrc|yarnrc|yarnrc\.yml|taprc|nycrc[^/]*|c8rc[^/]*)|jasmine\.json|(?:ava|playwright|cypress|karma)\.conf(?:ig)?\.\w+)$/,
  sharedSettings: { "package.json": swapPackageJson },
  inlineTests,
  imports,
};
