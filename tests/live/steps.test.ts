import { join } from "node:path";
import { expect, test } from "vitest";
import { withGoCache, withRunners } from "../support/live.ts";
import { GO } from "../support/projects.ts";
import { makeRepo } from "../support/repo.ts";
import { counted, FIX, NODE_PROJECT, names, runsIn, timesRun } from "../support/steps.ts";

test.each(["pnpm test", "yarn test"])("%s runs each early step once for each tree that needs it", (command) => {
  const manager = command.split(" ")[0];
  const scripts = {
    lint: counted("lint"),
    build: `${counted("build")} && mkdir dist && cp lib.js dist`,
    test: `${manager} run lint && ${manager} run build && node --test`,
  };
  const repo = withRunners(makeRepo({ ...NODE_PROJECT, "package.json": { name: "x", scripts } })).write(FIX);
  expect(repo.trial(command)).toMatchObject({ verdict: "improved", pairs: 6 });
  expect([timesRun(repo, "lint"), timesRun(repo, "build")]).toEqual([2, 4]);
});

test("Turbo's tasks are steps, and its logs do not keep a build from being kept", () => {
  const scripts = {
    lint: counted("lint"),
    build: `${counted("build")}; mkdir dist; cp lib.js dist`,
    test: "node --test",
  };
  const inPackage = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`a/${path}`, text]));
  const repo = makeRepo({
    ".gitignore": ".turbo\n",
    "package.json": { name: "root", packageManager: "npm@10.0.0", workspaces: ["a"] },
    "turbo.json": { tasks: { lint: {}, build: {}, test: { dependsOn: ["build"] } } },
    ...inPackage({ ...NODE_PROJECT, "package.json": { name: "a", scripts } }),
  });
  const env = { TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" };
  const { verdict, steps } = withRunners(repo).write(inPackage(FIX)).trial("turbo run lint test", [], { env });
  expect([verdict, ...names(steps).sort()]).toEqual(["improved", "build (a)", "lint (a)", "test (a)"]);
  expect([timesRun(repo, "lint"), timesRun(repo, "build")]).toEqual([2, 4]);
});

test("make's targets are steps, and its shell, its `-` and its `$(shell)` mean what they did", () => {
  const Makefile = `SHELL := bash
MAYBE = $(shell false; echo value.txt)
test: lint out.txt
\t-false
\t[[ -e $(MAYBE) ]] && sh test.sh
lint:
\t${counted("lint").replace("$", "$$$$")}
\t! grep -q ugly value.txt
out.txt: value.txt
\t${counted("build").replace("$", "$$$$")}; cp $< $@
.PHONY: test lint
`;
  const files = { Makefile, ".gitignore": "out.txt\n", "value.txt": "bad\n", "test.sh": "grep -q good out.txt\n" };
  const repo = makeRepo(files).write({ "value.txt": "good\n" });
  expect(repo.trial("make test").verdict).toBe("improved");
  expect([timesRun(repo, "lint"), timesRun(repo, "build")]).toEqual([2, 2]);
  const broken = repo.commit().write({ "value.txt": "good but ugly\n" }).trial("make test");
  expect([broken.verdict, ...names(broken.tests.broken)]).toEqual(["regressed", "step: lint"]);
});

test("a package whose tests fail on both sides does not hide the next one's", () => {
  const member = (name, body) => ({
    [`${name}/package.json`]: { name, scripts: { test: "node --test" } },
    [`${name}/a.test.js`]: `require("node:test")("${name}", () => { ${body} });\n`,
  });
  const repo = withRunners(
    makeRepo({
      "package.json": { scripts: { test: "pnpm -r --workspace-concurrency=1 test" } },
      "pnpm-workspace.yaml": "packages: [a, b]\n",
      ...member("a", "throw 1"),
      ...member("b", 'require("./lib")()'),
      "b/lib.js": "module.exports = () => {};\n",
    }),
  ).write({ "b/lib.js": "module.exports = () => { throw 1; };\n" });
  const { verdict, tests, steps } = repo.trial("pnpm test");
  expect([verdict, ...names(tests.broken)]).toEqual(["regressed", "b"]);
  expect(steps.map(({ name, old, new: now }) => `${name} ${old} ${now}`)).toEqual([
    "test (a) fail fail",
    "test (b) pass fail",
  ]);
});

test("a server that an early step starts is there for every run", () => {
  const files = {
    ...NODE_PROJECT,
    "package.json": { scripts: { pretest: "node prepare.js", test: "node --test" } },
    // Its name says nothing of a server, and it writes a file as a build would.
    "prepare.js": `const child = require("node:child_process").spawn("sleep", ["60"], { stdio: "ignore" });
      require("node:fs").writeFileSync("pid", String(child.pid)); child.unref();`,
    "a.test.js": NODE_PROJECT["a.test.js"].replace("dist/", ""),
  };
  const needsServer = 'process.kill(Number(require("node:fs").readFileSync("pid", "utf8")), 0);\n';
  const repo = makeRepo(files).write({ ...FIX, "a.test.js": needsServer + FIX["a.test.js"].replaceAll("dist/", "") });
  const { verdict, tests } = repo.trial("npm test");
  expect([verdict, names(tests.fixed), tests.flaky]).toEqual(["improved", ["flips"], []]);
});

test("no environment is on disk while the tests run, and their own npm is left alone", () => {
  const check = `! grep -rqs "$TOKEN" "$XDG_CACHE_HOME" && test -z "$npm_config_script_shell$DOJO_STEPS$DOJO_STEP_0"`;
  const repo = makeRepo({
    "package.json": { scripts: { build: "cp value.txt out", test: "npm run build && sh test.sh" } },
    "value.txt": "bad\n",
    "test.sh": `${check} && test "$npm_lifecycle_event" = test && grep -q good out\n`,
  }).write({ "value.txt": "good\n" });
  const env = { TOKEN: "not-for-the-disk-4711", XDG_CACHE_HOME: join(repo.outside, "cache") };
  expect(repo.trial("npm test", [], { env })).toMatchObject({ verdict: "improved", pairs: 6 });
});

test("a Go syntax error takes three runs", () => {
  const source = (body) => `package a\nfunc One() int { ${body} }\n`;
  const tests = 'package a\nimport "testing"\nfunc TestOne(t *testing.T) { One() }\n';
  const repo = withGoCache(makeRepo({ "go.mod": GO.base["go.mod"], "a.go": source("return 1"), "a_test.go": tests }));
  const result = repo.write({ "a.go": source("return ("), "a_test.go": `${tests}// more\n` }).trial();
  expect([result.verdict, runsIn(repo, result)]).toEqual(["regressed", 3]);
});
