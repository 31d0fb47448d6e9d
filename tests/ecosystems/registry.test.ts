import { join } from "node:path";
import { expect, test } from "vitest";
import { subfoldersOf } from "../../src/core/subfolders.ts";
import { ECOSYSTEMS, isDependencyFile } from "../../src/ecosystems/index.ts";
import { NAMES, namesForTool } from "../../src/ecosystems/names.ts";
import { isRebuilt, looksBuilt } from "../../src/guard/rebuilt.ts";
import { localPaths } from "../../src/reality/local-paths.ts";
import { PROJECT } from "../support/repo.ts";

test("each ecosystem's folder is in the registry, and so are its names", async () => {
  const folders = subfoldersOf(join(PROJECT, "src/ecosystems"));
  expect(ECOSYSTEMS.map(({ name }) => name).sort()).toEqual(folders.sort());
  for (const { name, toolchain } of ECOSYSTEMS) {
    const own = Object.values(await import(`../../src/ecosystems/${name}/names.ts`));
    expect(own, name).toContain(namesForTool(toolchain.tool));
  }
  expect(NAMES.length).toBeGreaterThan(folders.length);
});

test.each([
  ["npm-shrinkwrap.json", true],
  ["web/package.json", true],
  ["requirements.txt", true],
  ["api/dev-requirements.txt", true],
  ["requirements-test.txt", true],
  ["go.sum", true],
  ["flake.lock", true],
  ["src/lock.js", false],
  ["requirements/notes.md", false],
])("%s lists dependencies: %s", (path, expected) => {
  expect(isDependencyFile(path)).toBe(expected);
});

test.each([
  ["a/node_modules/b/c.js", { rebuilt: true, built: true, local: true }],
  ["a/__pycache__", { rebuilt: true, built: true, local: true }],
  [".venv", { rebuilt: true, built: true, local: true }],
  ["a/b.pyc", { rebuilt: true, built: true, local: false }],
  ["target/", { rebuilt: false, built: true, local: false }],
  ["target/notes.txt", { rebuilt: false, built: false, local: false }],
  ["a.pyc/notes.txt", { rebuilt: false, built: false, local: false }],
  ["xnext", { rebuilt: false, built: false, local: false }],
  ["venv/notes.txt", { rebuilt: false, built: false, local: false }],
  ["my_node_modules", { rebuilt: false, built: false, local: false }],
])("the lists of names match whole names: %s", (path, expected) => {
  expect({ rebuilt: isRebuilt(path), built: looksBuilt(path), local: localPaths([])(path) }).toEqual(expected);
});
