import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { BUGGY, fixedRepo, makeRepo, TEST } from "../support/repo.ts";

test("a piped trial prints the verdict, the grid and the failing log as plain text", () => {
  const repo = fixedRepo({ "test.sh": "printf '\\033[31mwanted good\\033[0m \\010\\n'; grep -q good value.txt\n" });
  const { stdout, status } = repo.dojo(["trial", "--", TEST], { env: { FORCE_COLOR: "1" } });
  expect(status).toBe(0);
  expect(stdout.split("\n").slice(0, 8)).toEqual([
    "improved  the command fails without this patch and passes with it (confidence 0.96)",
    "",
    "              old tests    new tests",
    "  old source  fail 6/6     fail 6/6",
    "  new source  pass 6/6     pass 6/6",
    "",
    "  from the log (old source, new tests):",
    "  | wanted good \uFFFD",
  ]);
  expect(stdout).toMatch(/compared {2}HEAD \(\w{7}\) -> working tree\n {2}command {3}sh test\.sh\n/);
  expect(stdout).not.toContain("\u001b");
});

test.each([
  [["trail"], "Did you mean trial?"],
  [["trial", "--bogus"], "Unknown argument: bogus."],
  [["trial", "npm", "test"], "Unknown arguments: npm, test."],
  [["trial", "--timeout", "30"], '--timeout cannot be "30".'],
  [["trial", "--repeat", "0"], '--repeat cannot be "0".'],
  [["trial", "--seed", "1", "--seed", "2"], "--seed was given more than once."],
  [["trial", "--require", "fixed"], '--require cannot be "fixed".'],
  [["trial", "--baseline"], "Not enough arguments following: baseline."],
  [["trial", "--baseline", "nowhere"], 'The baseline "nowhere" is not a commit here.'],
  [["trial", "--candidate", "nowhere"], '"nowhere" is neither a commit nor a patch file.'],
  [["trial", "--candidate", ".git"], ".git cannot be read as a patch"],
  [["trial", "--", ""], "The command after -- is empty."],
  [["show"], "This repository has no trial yet."],
])("dojo %j gets one sentence, a next step and exit 2", (args, sentence) => {
  const { status, stdout, stderr } = fixedRepo().dojo(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^dojo: .+\n.+\n$/);
  expect(stderr).toContain(`dojo: ${sentence}`);
});

test.each([
  ["no_commit", () => makeRepo(null).write(BUGGY)],
  ["no_change", () => makeRepo(BUGGY)],
  ["no_repository", () => ((repo) => repo.at(repo.outside))(makeRepo(null))],
  ["bad_settings", () => fixedRepo().write({ ".hardknock/config.toml": "comand = 1\n" })],
])("%s is an error object with --json", (code, make) => {
  expect(make().trial(TEST)).toEqual({
    status: 2,
    error: { code, message: expect.any(String), hint: expect.any(String) },
  });
});

test("one word after -- is a shell line, and several are arguments that no shell reads", () => {
  const repo = fixedRepo();
  expect(repo.trial("true && false").verdict).toBe("failing");
  expect(repo.trial(["test", "$HOME; 010", "=", "$HOME; 010"])).toMatchObject({
    verdict: "unchanged",
    command: ["test", "$HOME; 010", "=", "$HOME; 010"],
  });
  expect(repo.trial(["echo", "1e3", "--json", "--help"]).command).toEqual(["echo", "1e3", "--json", "--help"]);
});

test("a command gets closed input and no CI variable, and can open /dev/stderr", () => {
  expect(
    fixedRepo().trial('test -z "$CI" && ! read line && echo x > /dev/stderr', [], { input: "typed\n" }).verdict,
  ).toBe("unchanged");
});

test("demo runs a real trial on a sample repository", () => {
  const outside = makeRepo(null);
  const result = outside.at(outside.outside).json(["demo"]);
  onTestFinished(() => rmSync(result.repository, { recursive: true }));
  expect(result).toMatchObject({
    status: 0,
    verdict: "improved",
    command: "npm test",
    testFiles: ["test/split.test.js"],
    lesson: { status: "proven", signature: [expect.stringContaining("TenantLockError")] },
    context: expect.stringContaining("PREFER: `node scripts/migrate.mjs --online`"),
  });
  expect(outside.at(result.repository).dojo(["show", result.id, "--diff"]).stdout).toContain('+test("no cent is lost"');
});

test("init writes settings that a trial uses, and never overwrites them", () => {
  const repo = fixedRepo();
  expect(repo.json(["init", "--", `${TEST} "$1"`])).toMatchObject({ created: true });
  expect(repo.trial()).toMatchObject({ verdict: "improved", command: `${TEST} "$1"` });
  const written = repo.read(".hardknock/config.toml");
  expect(repo.json(["init", "--", "other"])).toMatchObject({ status: 0, created: false });
  expect(repo.read(".hardknock/config.toml")).toBe(written);
  expect(makeRepo({ "go.mod": "module a\n" }).json(["init"]).command).toBe("go test ./...");
});

test("doctor passes a sound repository, and names bad settings and a damaged store", () => {
  const repo = fixedRepo({ "package.json": { scripts: { test: TEST } } });
  expect(repo.json(["doctor"])).toMatchObject({
    status: 0,
    ok: true,
    checks: expect.arrayContaining([{ name: "command", status: "ok", detail: "npm test" }]),
  });
  repo.write({ ".hardknock/config.toml": "timeout = 5\n", ".git/hardknock/store.db": "x".repeat(200) });
  const { status, checks } = repo.json(["doctor"]);
  expect([status, ...checks.filter((check) => check.status === "problem").map(({ name }) => name)]).toEqual([
    1,
    "settings",
    "store",
  ]);
});

test("completion offers commands, flags and their values", () => {
  const repo = fixedRepo();
  const complete = (...words) => repo.dojo(["--get-yargs-completions", "dojo", ...words]).stdout.split("\n");
  expect(repo.dojo(["completion"], { env: { SHELL: "/bin/bash" } }).stdout).toMatch(/complete .* dojo\n/);
  expect(complete("")).toEqual(expect.arrayContaining(["trial", "replay"]));
  expect(complete("trial", "--isolation", "")).toEqual(["auto", "portable", ""]);
  expect(complete("trial", "--baseline", "ma")).toContain("main");
  const { id } = repo.trial(TEST);
  expect(complete("show", "")).toContain(id.slice(0, 8));
  expect(complete("trial", "--")).toEqual(expect.arrayContaining(["--baseline", "--keep"]));
});
