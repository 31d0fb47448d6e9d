import { expect, test, vi } from "vitest";
import { usualCommand } from "../../src/ecosystems/usual-command.ts";
import { filesOnDisk } from "../../src/git/disk-files.ts";
import { turboArguments } from "../../src/runners/probes/task-runners.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";

const venv = (name, files = {}, settings = "") => ({
  [`${name}/pyvenv.cfg`]: settings,
  [`${name}/bin/python`]: "",
  ...Object.fromEntries(
    Object.entries(files).map(([path, text]) => [`${name}/lib/python3/site-packages/${path}`, text]),
  ),
});
const PYTEST = { "pytest/__init__.py": "" };
const PYTHON = { "pyproject.toml": "" };
const MEMBERS = { "package.json": { workspaces: ["p/*"] }, "p/a/package.json": { scripts: { test: "jest" } } };

test.each([
  [".venv/bin/python -m pytest", "", { ...PYTHON, ...venv(".venv", PYTEST) }],
  ["'my env/bin/python' -m pytest", "", { ...PYTHON, ...venv("my env", PYTEST) }],
  ["venv/bin/python -m pytest", "", { ...PYTHON, ...venv("venv", {}, "include-system-site-packages = true") }],
  [".venv/bin/python -m pytest", "", { ...PYTHON, ...venv(".venv", { "a.pth": "more\n", "more/pytest/a.py": "" }) }],
  ["../../.venv/bin/python -m pytest", "p/a", { "p/a/pyproject.toml": "", ...venv(".venv", PYTEST) }],
  ["pytest", "", { ...PYTHON, ...venv(".venv") }],
  ["cargo test", "", { "Cargo.toml": "[package]\n# [workspace]" }],
  ["cargo test --workspace", "", { "Cargo.toml": '[package]\n[workspace]\nmembers = ["a"]' }],
  ["cargo test", "a", { "Cargo.toml": "[workspace]", "a/Cargo.toml": "[package]\nversion.workspace = true" }],
  ["go test ./... ./a/...", "", { "go.work": 'use (\n . // top\n "./a"\n ../out\n)', "go.mod": "", "a/go.mod": "" }],
  ["go test ./a/... ./b/...", "", { "go.work": "use ./a\nuse b/\n// use c", "a/go.mod": "", "b/go.mod": "" }],
  ["go test ./...", "a", { "go.work": "use ./a", "a/go.mod": "" }],
  ["npm test --workspaces --if-present", "", MEMBERS],
  ["npm test", "p/a", MEMBERS],
  ["npx turbo run test", "", { ...MEMBERS, "turbo.json": { tasks: { test: {} } } }],
  ["npx nx run-many -t test", "", { ...MEMBERS, "nx.json": {} }],
  ["npx nx test", "p/b", { "nx.json": {}, "p/b/project.json": { targets: { test: {} } } }],
  ["make test", "", { ...MEMBERS, "p/a/package.json": {}, Makefile: "test:\n" }],
])("the usual command is `%s` in folder '%s' (%#)", async (command, folder, files) => {
  vi.stubEnv("VIRTUAL_ENV", "");
  const root = scratchFolder();
  writeFiles(root, files);
  expect(await usualCommand(root, folder, [filesOnDisk(root)])).toEqual({ command, folder });
});

test.each([
  ["2.5.0", "run test -- --force", "run test --env-mode=loose --continue -- --force"],
  ["2.5.0", "test --env-mode strict --cache=remote:rw --force false", "test --env-mode=loose --continue"],
  ["1.13.4", "run test --daemon --continue", "run test --continue --env-mode=loose --no-daemon"],
  ["1.2.0", "run test", "run test --continue"],
  ["2.5.0", "prune web", "prune web"],
])("Turbo %s takes `%s` as `%s`", (version, typed, run) => {
  expect(turboArguments(typed.split(" "), version).join(" ")).toBe(run);
});
