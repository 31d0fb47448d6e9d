import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeRepo, notice, PROJECT, TIERS } from "../support/repo.ts";

const RUNNER_BIN = join(PROJECT, "tests/live/runners/node_modules/.bin");

/** Copies src to dist without emptying it, as compilers do, and logs that it ran. */
const BUILD = `const fs = require("fs");
fs.appendFileSync(process.env.OUTSIDE + "/builds", require("path").basename(process.cwd()) + "\\n");
for (const name of fs.readdirSync("src")) new Function(fs.readFileSync("src/" + name, "utf8"));
fs.cpSync("src", "dist", { recursive: true });
`;
const testOf = (name, module, value) =>
  `require("node:test")("${name}", () => require("assert").equal(require("${module}"), ${value}));\n`;
const PACKAGE = {
  ".gitignore": "dist\nnode_modules\n",
  "package.json": { name: "p", scripts: { build: "node build.js", test: "node --test" } },
  "build.js": BUILD,
  "src/a.js": "module.exports = 1;\n",
  "a.test.js": testOf("is 1", "./dist/a.js", 1),
};
const BROKEN = { "src/a.js": "module.exports = 2;\n" };
const NO_BUILD = { "package.json": { name: "p", scripts: { test: "node --test" } } };

const build = (repo, folder = ".") => repo.sh(`cd ${folder}; cp -r src/. dist`);
const built = (tier, files = {}) => {
  const repo = makeRepo({ ...PACKAGE, ...files }, { tier });
  build(repo);
  return repo;
};
const buildsIn = ({ outside }) =>
  existsSync(join(outside, "builds")) ? readFileSync(join(outside, "builds"), "utf8").trim().split("\n") : [];

describe.each(TIERS)("%s tier", (tier) => {
  test("each source tree is built once, and the baseline gets no module that only the candidate has", () => {
    const repo = built(tier).write({
      "src/b.js": "module.exports = 3;\n",
      "b.test.js": testOf("is 3", "./dist/b.js", 3),
    });
    build(repo);
    const before = repo.state();
    const result = repo.trial("node --test");
    expect(result).toMatchObject({ verdict: "improved", isolation: tier });
    expect(notice(result, "built")).toContain("dist with `npm run build`");
    expect(buildsIn(repo)).toHaveLength(2);
    expect(repo.state()).toEqual(before);
  });

  test("tests that load the source pay for no build", () => {
    const repo = built(tier, { "a.test.js": testOf("is 1", "./src/a.js", 1) });
    expect(repo.write({ "src/a.js": "module.exports = 2 - 1;\n" }).trial("node --test").verdict).toBe("unchanged");
    expect(buildsIn(repo)).toEqual([]);
  });

  test("a client that is generated into node_modules follows each arm's schema", () => {
    const repo = makeRepo(
      {
        ".gitignore": "node_modules\n",
        "package.json": {
          scripts: { postinstall: "mkdir -p node_modules/client && cp schema.txt node_modules/client/index.js" },
        },
        "schema.txt": "exports.email = 1;\n",
        "a.js": "module.exports = require('client').email;\n",
        "a.test.js": testOf("is 1", "./a.js", 1),
      },
      { tier },
    );
    repo.sh("sed -i s/email/address/ a.js schema.txt; npm run postinstall");
    expect(repo.trial("node --test").verdict).toBe("unchanged");
  });
});

test("a regression shows although the checkout was not rebuilt, in the sandbox too", () => {
  const repo = built(undefined, { "build.js": 'require("fs").cpSync("src", "dist", { recursive: true });' });
  const result = repo.write(BROKEN).trial("node --test", ["--sandbox"]);
  expect(result).toMatchObject({ verdict: "regressed", tests: { broken: [{ name: "is 1" }] } });
});

test("a workspace's packages are built in order from a package, and one that is unchanged is used as it is", () => {
  const member = (name, dependencies, source) => ({
    [`packages/${name}/package.json`]: {
      name,
      main: "dist/a.js",
      dependencies,
      scripts: { build: "node ../../build.js" },
    },
    [`packages/${name}/src/a.js`]: source,
  });
  const repo = makeRepo({
    ".gitignore": PACKAGE[".gitignore"],
    "package.json": {},
    "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
    "packages/package-lock.json": {},
    "build.js": BUILD,
    ...member("absent", { changed: "*" }, "module.exports = require('changed') + require('same');\n"),
    ...member("changed", {}, "module.exports = 1;\n"),
    ...member("same", {}, "module.exports = 1;\n"),
    "packages/app/package.json": { name: "app", dependencies: { absent: "*" } },
    "packages/app/a.test.js": testOf("is 2", "absent", 2),
  });
  repo.sh("mkdir node_modules; for name in absent changed same; do ln -s ../packages/$name node_modules/$name; done");
  for (const name of ["changed", "same"]) build(repo, `packages/${name}`);
  repo.write({ "packages/changed/src/a.js": "module.exports = 2 - 1;\n" });
  expect(repo.trial("node --test", [], { cwd: "packages/app" }).verdict).toBe("unchanged");
  expect(buildsIn(repo)).toEqual(["changed", "absent", "changed", "absent"]);
});

test("a command that builds is left to it, and meets nothing of a module that the patch deletes", () => {
  const repo = built(undefined, { "src/b.js": "" }).write({ "src/a.js": null });
  const result = repo.trial("node build.js && node --test");
  expect(result.verdict).toBe("regressed");
  expect(notice(result, "built")).toBeUndefined();
});

test("a build that only the patch breaks is a regression", () => {
  const repo = built().write({ "src/a.js": "module.exports = (;\n" });
  expect(repo.trial("node --test")).toMatchObject({
    verdict: "regressed",
    excerpt: { text: expect.stringContaining("SyntaxError") },
  });
  expect(buildsIn(repo)).toHaveLength(3);
});

test.each([
  ["cannot be found", NO_BUILD],
  ["fails on both sides", { "build.js": "process.exit(1);" }],
  ["does not make the output", { "build.js": "" }],
])("where the build %s, the verdict names the output and the setting", (_, files) => {
  expect(built(undefined, files).write(BROKEN).trial("node --test")).toMatchObject({
    verdict: "inconclusive",
    reasonCode: "output-not-built",
    reason: expect.stringMatching(/dist.*`setup`/),
  });
});

test("a build by `setup` is enough, and an ignored library is no stale output", () => {
  const withSetup = built(undefined, { ...NO_BUILD, ".hardknock/config.toml": 'setup = "node build.js"\n' });
  expect(withSetup.write({ "src/a.js": "module.exports = 2 - 1;\n" }).trial("node --test").verdict).toBe("unchanged");
  const repo = makeRepo({
    ...PACKAGE,
    ...NO_BUILD,
    "src/a.js": "module.exports = require('../dist/vendor.js');",
    "a.test.js": testOf("is 1", "./src/a.js", 1),
  });
  repo.write({
    "dist/vendor.js": "module.exports = 1;",
    "src/a.js": "module.exports = +require('../dist/vendor.js');",
  });
  expect(repo.trial("node --test").verdict).toBe("unchanged");
});

test("Jest's reading of every file is no reason to build", () => {
  const repo = built(undefined, {
    "a.test.js": 'test("is 1", () => expect(require("./src/a.js")).toBe(1));\n',
    "jest.config.js": 'module.exports = { testPathIgnorePatterns: ["/dist/"] };\n',
  });
  const result = repo.write({ "src/a.js": "module.exports = 2 - 1;\n" }).trial([join(RUNNER_BIN, "jest")]);
  expect([result.verdict, buildsIn(repo)]).toEqual(["unchanged", []]);
});

test("a program that a test script starts is made again by Make", () => {
  const repo = makeRepo({
    ".gitignore": "app\n",
    Makefile: "app: a.c\n\tcc a.c -o app\n",
    "a.c": "int main() { return 1; }\n",
  });
  repo.write({ "a.c": "int main() { return 0; }\n" }).sh("make");
  expect(repo.trial("./app").verdict).toBe("improved");
});

test("Turbo replays no run, and its tasks name their tests", () => {
  const repo = makeRepo({
    ".gitignore": "node_modules\n.turbo\n",
    "package.json": { name: "root", workspaces: ["p/*"], packageManager: "npm@10.0.0" },
    "turbo.json": { tasks: { test: {} } },
    "p/a/package.json": { name: "a", scripts: { test: "node --test" } },
    "p/a/a.js": "module.exports = 1;\n",
    "p/a/a.test.js": testOf("is 1", "./a.js", 1),
  });
  const command = `${join(RUNNER_BIN, "turbo")} run test --cache=local:rw --cache-dir=${repo.outside}/turbo`;
  Object.assign(repo.env, { TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" });
  repo.write({ "p/a/a.js": "module.exports = 2 - 1;\n" }).sh(command);
  const { verdict, grid } = repo.trial(command);
  expect([verdict, grid["old/old"].tests?.pass, grid["new/new"].tests?.pass]).toEqual(["unchanged", 1, 1]);
});

describe("output that the checkout holds from one tree", () => {
  const CHECK = { "test.sh": "grep -q good out.js\n" };

  test.each([
    ["a package script", { "package.json": { scripts: { build: "cp in.txt out.js" } } }, "sh test.sh"],
    [
      "a Make target that the tests' own does not ask for",
      { Makefile: "build:\n\tcp in.txt out.js\ntest:\n\tsh test.sh\n" },
      "make test",
    ],
  ])("is built again by %s, wherever it lies", (_, files, command) => {
    const repo = makeRepo({ ...CHECK, ...files, ".gitignore": "out.js\n", "in.txt": "good\n" });
    expect(repo.write({ "out.js": "good\n", "in.txt": "bad\n" }).trial(command).verdict).toBe("regressed");
  });

  test("is used as it is if the build turns out not to make it", () => {
    const repo = makeRepo({
      ...CHECK,
      ".gitignore": "out.js\n",
      "package.json": { scripts: { build: "true" } },
      a: "1",
    });
    expect(repo.write({ "out.js": "good\n", a: "2" }).trial("sh test.sh").verdict).toBe("unchanged");
  });

  test("is built again where the Makefile does not list a changed header", () => {
    const Makefile = "check: app\n\t./app\napp: main.c\n\tcc -o app main.c\n";
    const files = { Makefile, "main.c": '#include "n.h"\nint main(void) { return N; }\n', "n.h": "#define N 1\n" };
    const repo = makeRepo({ ...files, ".gitignore": "app\n" }).write({ "n.h": "#define N 0\n" });
    repo.sh("make check");
    expect(repo.trial("make check").verdict).toBe("improved");
  });

  test("keeps the assets that another script has put beside it", () => {
    const scripts = { build: "rm -rf dist && cp -r src dist" };
    const repo = built(undefined, { "package.json": { scripts }, "test.sh": "cat dist/a.js dist/style.css\n" });
    const result = repo.write({ "dist/style.css": "", "src/a.js": "module.exports = 1; // one\n" }).trial("sh test.sh");
    expect([result.verdict, notice(result, "built")]).toEqual(["unchanged", expect.any(String)]);
  });

  test("is left out where the patched code wrote it and the baseline fails on it", () => {
    const repo = makeRepo({
      ".gitignore": "db\n",
      schema: "good\n",
      "test.sh": "test -e db || cp schema db; grep -q good db\n",
    });
    const result = repo.write({ schema: "bad\n", db: "bad\n" }).trial("sh test.sh");
    expect([result.verdict, notice(result, "later-files")]).toEqual(["regressed", expect.stringContaining("db")]);
  });
});

test("an old failure starts no build just because another test names the output", () => {
  const repo = makeRepo({
    "package.json": { name: "p", main: "dist/a.js", scripts: { build: "false", test: "node --test" } },
    "a.test.js": 'require("node:test")("is a path", () => require("path").join("./dist/a.js"));\n',
    "b.test.js": 'require("node:test")("is red", () => require("assert").fail());\n',
  });
  expect(repo.write({ "a.js": "" }).trial().reasonCode).toBe("already-failing");
});

test("a fix is still found where other tests need output that cannot be built here", () => {
  const repo = makeRepo({
    "package.json": { name: "p", main: "dist/a.js", scripts: { build: "no-such-bundler", test: "node --test" } },
    "n.js": "module.exports = 1;\n",
    "a.test.js": testOf("is built", "./dist/a.js", 1),
    "b.test.js": testOf("is 2", "./n.js", 2) + testOf("is steady", "./package.json", 'require("./package.json")'),
  });
  const result = repo.write({ "n.js": "module.exports = 2;\n" }).trial();
  expect(result).toMatchObject({ verdict: "partial", tests: { fixed: [{ name: "is 2" }] } });
});
