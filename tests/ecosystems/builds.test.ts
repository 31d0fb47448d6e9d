import { join } from "node:path";
import { expect, test } from "vitest";
import { ECOSYSTEMS } from "../../src/ecosystems/index.ts";
import { otherBuilds } from "../../src/ecosystems/other-builds.ts";
import { filesOnDisk } from "../../src/git/disk-files.ts";
import { buildsOnlyAfterTests } from "../../src/trial/builds/by-command.ts";
import { orphansOf } from "../../src/trial/builds/output-copy.ts";
import { listFiles } from "../../src/trial/builds/plan.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";

/** The builds whose output a change makes stale, in order. `ignored` maps each outermost ignored path to its files. */
async function staleBuilds(tracked, ignored, sources) {
  const folder = scratchFolder();
  const [tree, root] = [join(folder, "tree"), join(folder, "checkout")];
  writeFiles(tree, { ...Object.fromEntries(sources.map((path) => [path, ""])), ...tracked });
  for (const [top, files] of Object.entries(ignored))
    writeFiles(
      root,
      typeof files === "string"
        ? { [top]: files }
        : Object.fromEntries(Object.entries(files).map(([path, text]) => [`${top}/${path}`, text])),
    );
  const trees = { old: filesOnDisk(tree), new: filesOnDisk(tree) };
  const calls = [{ program: "python3", name: "python3", args: [] }];
  const facts = {
    root,
    folder: "",
    calls,
    trees,
    sources,
    tests: [],
    buildCaches: [],
    ignored: Object.keys(ignored),
    filesIn: (path) => listFiles(root, path),
  };
  const builds = [];
  for (const { findBuilds } of ECOSYSTEMS) builds.push(...((await findBuilds?.(facts)) ?? []));
  return [...(await otherBuilds(facts, builds)), ...builds]
    .filter((build) => build.isAlwaysNeeded || (build.outputs.length > 0 && build.sources.length > 0))
    .map(({ outputs, command }) => `${outputs.join(" ")}: ${command.new}`);
}

const scripts = (all, rest = {}) => ({ "package.json": { name: "p", scripts: all, ...rest } });
const BUILD = scripts({ build: "tsc" });
const JS = { "a.js": "" };
const WORKSPACE = {
  "package.json": { workspaces: ["p/*"], scripts: { build: "tsc -b" } },
  "p/app/package.json": { name: "app", dependencies: { core: "*" } },
  "p/core/package.json": { name: "core", scripts: { build: "tsup" } },
};
const BOTH = ["p/core/dist: npm run build", "p/app/dist: cd ../../ && npm run build"];

test.each([
  [
    "a usual folder, and not coverage or local settings",
    BUILD,
    { dist: JS, coverage: { "a.js.html": "" }, "local.js": "" },
    "src/a.ts",
    ["dist: npm run build"],
  ],
  [
    "an entry point's folder",
    scripts({ compile: "x" }, { exports: { ".": "./o/i.js" } }),
    { o: JS },
    "b.ts",
    ["o: npm run compile"],
  ],
  [
    "an outDir",
    { ...BUILD, "tsconfig.json": '{/**/"compilerOptions":{"outDir":"o"},}' },
    { o: JS },
    "b.ts",
    ["o: npm run build"],
  ],
  ["a file beside its source", BUILD, { "src/a.js": "" }, "src/a.ts", ["src/a.js: npm run build"]],
  [
    "parts of a build",
    scripts({ "build:a": "x", "build:w": "x --watch", "build:b": "x" }),
    { lib: JS },
    "a.ts",
    ["lib: npm run build:a && npm run build:b"],
  ],
  [
    "a postinstall that compiles",
    scripts({ postinstall: "tsc --outDir dist" }),
    { dist: JS },
    "src/a.ts",
    ["dist: npm run postinstall"],
  ],
  ["no build in a prepare of hooks", scripts({ prepare: "husky" }), { dist: JS }, "src/a.ts", ["dist: undefined"]],
  [
    "a generator's input",
    scripts({ generate: "x" }),
    { "src/generated": JS },
    "api.graphql",
    ["src/generated: npm run generate"],
  ],
  ["no generator for other code", scripts({ generate: "x" }), { "src/generated": JS }, "src/b.ts", []],
  [
    "a schema and a postinstall",
    scripts({ postinstall: "prisma generate" }),
    {},
    "db/a.prisma",
    [": npm run postinstall"],
  ],
  ["a schema and a postinstall of hooks", scripts({ postinstall: "husky" }), {}, "db/a.prisma", []],
  ["a sibling that is bundled", WORKSPACE, { "p/app/dist": JS, "p/core/dist": JS }, "p/core/b.ts", BOTH],
  [
    "a sibling that is imported",
    WORKSPACE,
    { "p/app/dist": { "a.js": 'require("core")' }, "p/core/dist": JS },
    "p/core/b.ts",
    BOTH.slice(0, 1),
  ],
  ["shared settings", WORKSPACE, { "p/app/dist": JS, "p/core/dist": JS }, "tsconfig.base.json", BOTH],
  ["nothing for the root's own code", WORKSPACE, { "p/core/dist": JS }, "src/b.ts", []],
  [
    "an extension",
    { "setup.py": "ext_modules" },
    { "m/_a.abi3.so": "" },
    "m/a.h",
    ["m/_a.abi3.so: python3 setup.py build_ext --inplace --force"],
  ],
  ["no extension for Python source", { "setup.py": "ext_modules" }, { "m/_a.abi3.so": "" }, "m/a.py", []],
  [
    "a file named after a schema",
    { Makefile: "deploy:\nproto:\n" },
    { "a_pb2.py": "" },
    "a.proto",
    ["a_pb2.py: make proto"],
  ],
  ["a program", { Makefile: "app: a.c\n\tcc a.c -o $@\n" }, { app: "#!" }, "a.c", ["app: make"]],
  ["no first target that is a task", { Makefile: "deploy:\n\ttrue\n" }, { app: "#!" }, "a.c", ["app: undefined"]],
])("finds %s", async (_, tracked, ignored, source, expected) => {
  expect(await staleBuilds(tracked, ignored, [source])).toEqual(expected);
});

test("an orphan is the output of a source file that the arm lacks, and no namesake", () => {
  const files = ["dist/a.js", "dist/a.d.ts", "dist/cjs/a.js.map", "dist/other/a.js", "dist/b.js"];
  const orphans = orphansOf({ folder: "", outputs: ["dist"] }, ["src/a.ts"], { filesIn: () => files });
  expect(orphans).toEqual(files.slice(0, 3));
});

test.each([
  ["mocha && tsc", true],
  ["npm run unit && npm run build", true],
  ["tsc && mocha", false],
  ["mocha && tsc --noEmit", false],
])("`%s` builds only after its tests: %s", (line, expected) => {
  expect(buildsOnlyAfterTests({ lines: [line] })).toBe(expected);
});
