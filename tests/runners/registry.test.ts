import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RUNNERS } from "../../src/runners/index.ts";
import { isRunnerSettings } from "../../src/runners/settings.ts";
import { unitOfTestFile, unitsConcerned } from "../../src/runners/units.ts";
import { PROJECT } from "../support/repo.ts";
import { hasContractTest } from "../support/runner-suite.ts";

const FOLDER = join(PROJECT, "src/runners");

test("each runner's folder is in the registry, under its name", () => {
  const folders = readdirSync(FOLDER).filter((name) => existsSync(join(FOLDER, name, "index.ts")));
  expect(RUNNERS.map(({ name }) => name).sort()).toEqual(folders.sort());
});

test("each runner that reports its tests is held to the contract", () => {
  expect(RUNNERS.filter((runner) => runner.probe && !hasContractTest(runner)).map(({ name }) => name)).toEqual([]);
});

test.each(["preload.cjs", "shim.cjs"])("%s is small, and loads nothing but Node", (name) => {
  const text = readFileSync(join(PROJECT, "dist/probes", name), "utf8");
  expect([...text.matchAll(/(?<!\/\/ )\brequire\("([^"]+)"\)/g)].filter(([, id]) => !isBuiltin(id))).toEqual([]);
  expect(text).not.toMatch(/^\/\/ (?:node_modules|src\/(?!runners\/))|registry/m);
  expect(text.length).toBeLessThan(40_000);
});

test.each([
  ["a/b.test.js", ["a/b.test.js"]],
  ["a/__snapshots__/b.test.js.snap", ["a/b.test.js"]],
  ["pkg/x_test.go", ["pkg"]],
  ["x_test.go", ["."]],
  ["crate/src/deep/module.rs", ["crate/src/lib.rs", "crate/src/main.rs"]],
  ["other/src/lib.rs", undefined],
  ["a/helper.js", undefined],
])("a change to %s concerns %j", (path, expected) => {
  const units = new Set(["a/b.test.js", "pkg", ".", "crate/src/lib.rs", "crate/src/main.rs"]);
  expect(unitsConcerned(path, units)).toEqual(expected);
});

test("a test file's unit goes by its name", () => {
  const paths = ["a/b.spec.ts", "test_a.py", "pkg/x_test.go", "tests/a.rs", "tests/common/mod.rs", "test/helper.js"];
  expect(paths.map(unitOfTestFile)).toEqual(["a/b.spec.ts", "test_a.py", "pkg", "tests/a.rs", undefined, undefined]);
});

test("a runner's settings are told from source", () => {
  const settings = ["a/conftest.py", ".mocharc.yml", "jest.config.js", "vite.config.ts", "a/.cargo/config.toml"];
  expect([...settings, "src/jester.js", "jest.d/a.js", "config.toml"].filter(isRunnerSettings)).toEqual(settings);
});
