import { expect, test } from "vitest";
import { followMovedImports } from "../../src/crossing/moved-imports.ts";
import { crossed } from "../support/crossing.ts";
import { makeRepo } from "../support/repo.ts";

const files = { text: async (path) => (path === "package.json" ? '{"main": "lib/main.js"}' : undefined) };
const follow = (path, old, patched, removed, written) =>
  followMovedImports(path, { old, new: patched }, { baseline: files, candidate: files, removed, written });

test.each([
  ["test/a.js", (m) => `const { f } = require(\n  "${m}",\n);`, "../old", "..", "old.js", "index.js"],
  ["test/a.js", (m) => `const f = proxyquire('${m}', {});`, "../old.js", "../", "old.js", "lib/main.js"],
  [
    "test/a.ts",
    (m) => `import {\n  f,\n} from "${m}";\nvi.mock("${m}");`,
    "../old.js",
    "../new/index.js",
    "old.ts",
    "new/index.ts",
  ],
  ["test/a.ts", (m) => `await import(\`${m}\`);`, "@/old", "@/lib/new", "src/old.ts", "src/lib/new.ts"],
  [
    "test_a.py",
    (m) => `from ${m} import (\n    f,\n)\npatch("${m}.f")\n`,
    "pkg.old",
    "pkg.new",
    "src/pkg/old.py",
    "src/pkg/new/__init__.py",
  ],
  ["pkg/tests/test_a.py", (m) => `from .. import ${m} as lib\n`, "old", "new", "pkg/old.py", "pkg/new.py"],
  ["test_a.py", (m) => `import os, ${m} as lib\n`, "old", "pkg.new", "old.py", "pkg/new.py"],
  [
    "tests/a.rs",
    (m) => `use app::${m}::{f, g};\nuse app::{${m}::h, x};\n`,
    "old",
    "new",
    "src/old.rs",
    "src/new/mod.rs",
  ],
  [
    "a_test.go",
    (m) => `package a\nimport (\n\t"${m}"\n)\n`,
    "app/lib",
    "app/internal/lib",
    "lib/a.go",
    "internal/lib/a.go",
  ],
])("an import in %s follows its module: %#", async (path, text, from, to, removed, written) => {
  expect(await follow(path, text(from), text(to), [removed], [written])).toEqual({ old: text(to), new: text(from) });
});

test.each([
  ["its module is still there", "import { f } from './real.js';", "import { f } from './new.js';"],
  ["a module of that name is gone elsewhere", "import { f } from './lib/old.js';", "import { f } from './new.js';"],
  ["it takes something else", "import { f } from './old.js';", "import { g as f } from './new.js';"],
  ["it now names a stand-in", "import { f } from './old.js';", "import { f } from './test/fake.js';"],
  ["the test cannot be parsed", "import { f } from './old.js'; )", "import { f } from './new.js'; )"],
])("an import does not count as moved when %s", async (_, old, patched) => {
  expect(await follow("a.test.js", old, patched, ["old.js"], ["new.js"])).toEqual({ old, new: patched });
});

test("two modules that are merged are told apart again", async () => {
  const text = (a, b) => `import { f } from "./${a}";\nimport { g } from "./${b}";\n`;
  const followed = await follow("a.test.js", text("a", "b"), text("c", "c"), ["a.js", "b.js"], ["c.js"]);
  expect(followed).toEqual({ old: text("c", "c"), new: text("a", "b") });
});

test("a test that is renamed with its module keeps its own assertions on each side", async () => {
  const testOf = (module, want) => `same(require("./${module}").n, ${want});\n`;
  const { text } = await crossed(
    { "sum.js": "1", "sum.test.js": testOf("sum", 1) },
    { "sum.js": null, "sum.test.js": null, "math.js": "2", "math.test.js": testOf("math", 2) },
  );
  expect([await text("new/old", "sum.test.js"), await text("new/old", "math.test.js")]).toEqual([
    testOf("math", 1),
    undefined,
  ]);
  expect([await text("old/new", "math.test.js"), await text("old/new", "sum.test.js")]).toEqual([
    testOf("sum", 2),
    undefined,
  ]);
});

test("a moved module is unchanged, whatever its tests are called", () => {
  const testOf = (module) =>
    `require("node:test")("is one", () => require("node:assert").equal(require("../${module}"), 1));\n`;
  const side = (module) => ({
    [module]: "module.exports = 1;\n",
    "test/a.js": testOf(module),
    "other/b.js": testOf(module),
  });
  const repo = makeRepo(side("sum.js"));
  const result = repo.write({ ...side("math.js"), "sum.js": null }).trial("node --test test/a.js other/*.js");
  expect(result).toMatchObject({ verdict: "unchanged", uncrossed: [] });
});
