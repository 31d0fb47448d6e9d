import { swapSections, swapTomlKeys } from "../swap-settings.ts";
import { hasClearTestName, hasDoubtfulTestName, inTestFolder } from "../test-names.ts";
import type { TestRules } from "../test-rules.ts";
import { imports } from "./imports.ts";
import { inlineTests, pages, showsSignsOfTests } from "./inline-tests.ts";

const INI_SECTION = /^\[.*(?:\r?\n(?!\[).*)*\r?\n?/gm;
const TOOL_SECTION = /^\[(?:coverage:\w+|tox:tox|testenv[^\]]*)\]/;

export const tests: TestRules = {
  extensions: ["py"],
  isTestPath: (path) => inTestFolder(path) || hasClearTestName(path),
  isTestFile: async (path, tree) => hasDoubtfulTestName(path) && showsSignsOfTests((await tree.text(path)) ?? ""),
  testSettings: /(?:^|\/)(?:noxfile\.py|tox\.ini|\.coveragerc)$/,
  sharedSettings: {
    "pyproject.toml": (source, other, { runnerKeys }) =>
      swapTomlKeys(source, other, { tool: [...runnerKeys, "coverage", "tox"] }),
    "setup.cfg": (source, other, { runnerKeys }) =>
      swapSections(
        source,
        other,
        INI_SECTION,
        (section) => TOOL_SECTION.test(section) || runnerKeys.some((key) => section.startsWith(`[tool:${key}]`)),
      ),
  },
  inlineTests,
  pages,
  imports,
};
