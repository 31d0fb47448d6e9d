import { isDeepStrictEqual } from "node:util";
import { nameOf } from "../../core/paths.ts";
import { swapTomlKeys } from "../swap-settings.ts";
import { inHelperFolder } from "../test-names.ts";
import type { PageRules, TestRules } from "../test-rules.ts";
import { CODE_BLOCK, loadExampleFinder } from "./doc-examples.ts";
import { imports } from "./imports.ts";
import { inlineTests } from "./inline-tests.ts";
import { isTestFile } from "./test-modules.ts";

const CARGO_TEST_KEYS = {
  "": ["test"],
  package: ["autotests"],
  lib: ["test", "doctest", "harness"],
  profile: ["test"],
  workspace: ["default-members"],
};

/** Rustdoc runs the examples of a page that the code includes, as by `#![doc = include_str!("../README.md")]`. */
const pages: PageRules = {
  name: /\.(?:md|markdown)$/,
  async changesTests(path, texts, baseline) {
    if (!CODE_BLOCK.test(texts.old) && !CODE_BLOCK.test(texts.new)) return false;
    const examplesIn = await loadExampleFinder();
    if (isDeepStrictEqual(examplesIn(texts.old), examplesIn(texts.new))) return false;
    const name = nameOf(path);
    for (const file of await baseline.search(["include_str", "doctest!"], "*.rs")) {
      const text = (await baseline.text(file)) ?? "";
      if (!text.includes(name) && !text.includes("CARGO_PKG_README")) continue;
      if ((await inlineTests.outline(file, text))?.pages.includes(name) ?? true) return true;
    }
    return false;
  },
};

export const tests: TestRules = {
  extensions: ["rs"],
  // Below `src`, a folder is a module like any other. Above it, a crate may exist for tests alone.
  isTestPath(path) {
    const outsideSource = path.replace(/(?<=^|\/)src\/.*/, "");
    return inHelperFolder(outsideSource) || /(?:^|\/)benches\//.test(outsideSource);
  },
  isTestFile,
  testSettings: /(?:^|\/)nextest\.toml$/,
  sharedSettings: { "Cargo.toml": (source, other) => swapTomlKeys(source, other, CARGO_TEST_KEYS) },
  inlineTests,
  pages,
  imports,
};
