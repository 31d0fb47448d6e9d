import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { settingsSwapFor } from "../../src/ecosystems/test-files.ts";
import { RUNNER_SETTINGS_KEYS } from "../../src/runners/settings.ts";

const swap = (path, source, tests, scripts = []) =>
  settingsSwapFor(path)(source, tests, { scripts: new Set(scripts), runnerKeys: RUNNER_SETTINGS_KEYS });

test("package.json keeps its dependencies, and takes test scripts and runner settings", () => {
  const scripts = (text) => ({ test: text, verify: text, build: text, "publish:latest": text });
  const source = { dependencies: { a: "1" }, scripts: scripts("old"), jest: {} };
  const tests = { dependencies: { a: "2" }, scripts: scripts("new") };
  expect(JSON.parse(swap("package.json", JSON.stringify(source), JSON.stringify(tests), ["verify"]))).toEqual({
    dependencies: { a: "1" },
    scripts: { test: "new", verify: "new", build: "old", "publish:latest": "old" },
  });
});

test("pyproject.toml takes the pytest table only", () => {
  const file = (n) =>
    `[project]\nversion = "${n}"\n[tool.ruff]\nwidth = 8${n}\n[tool.pytest.ini_options]\naddopts = "-k ${n}"\n`;
  const swapped = swap("pyproject.toml", file(1), file(2));
  expect(parse(swapped)).toEqual({
    project: { version: "1" },
    tool: { ruff: { width: 81 }, pytest: { ini_options: { addopts: "-k 2" } } },
  });
  expect(swapped).toContain("width = 81\n");
});

test.each([
  ["Makefile", (s, t) => `app: a.c\n\tcc ${s}\n\ntest: app\n\t./app ${t}\n\nclean:\n\trm app\n`],
  ["Makefile", (s, t) => `LATEST = ${s}\nCHECKSUM := ${s}\nTESTFLAGS += ${t}\nunittests ?= ${t}\nattest:\n\t${s}\n`],
  ["Makefile", (s, t) => `spec.o: a.c\n\t${s}\nall verify: app\n\tfirst\n# why\n\t${t}\ngate:\n\t${t}\n`],
  ["setup.cfg", (s, t) => `[metadata]\nversion = ${s}\n[tool:pytest]\naddopts = ${t}\n[flake8]\n`],
])("%s is crossed in place, and left as it is when only its source differs: %#", (path, file) => {
  expect(swap(path, file("a", "x"), file("b", "y"), ["gate"])).toBe(file("a", "y"));
  expect(swap(path, file("a", "x"), file("b", "x"), ["gate"])).toBe(file("a", "x"));
});
