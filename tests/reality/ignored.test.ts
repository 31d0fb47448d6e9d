import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { IgnoredFiles } from "../../src/reality/ignored/ignored-files.ts";
import { survey } from "../../src/reality/ignored/survey.ts";
import { withEndsLike } from "../../src/reality/line-ends.ts";
import { timeFor } from "../../src/reality/match-checkout.ts";
import { fixedRepo, makeRepo, notice, scratchFolder, TIERS, writeFiles } from "../support/repo.ts";

const FILES = [
  ...["dist/index.js", "dist/config.js", "dist/page.html", "dist/.env", "dist/tls.key", "dist/__pycache__/a.pyc"],
  ...["pkg/_version.py", "pkg/local_settings.py", "src/a.o", "dev.db", "data/a.csv", "secrets/a.js"],
  ...[".pytest_cache/a", "clone/.git/HEAD", "clone/a.js", "trees/one/.git", "trees/one/a.js"],
];
const IGNORED = ["dist", ...FILES.slice(6, 10), "data", "secrets", ".pytest_cache", "clone", "trees"];

test.each([
  [false, [...FILES.slice(0, 5), ...FILES.slice(6, 12)]],
  [true, ["dist/index.js", "dist/config.js", "dist/page.html", "pkg/_version.py", "src/a.o"]],
])("caches and other checkouts stay out, and what may be secret where confined is %s", (isConfined, given) => {
  const root = scratchFolder();
  writeFiles(root, Object.fromEntries(FILES.map((path) => [path, ""])));
  expect(new IgnoredFiles(root, IGNORED, isConfined).filesNamed(/./).sort()).toEqual(given.toSorted());
});

test("a walk stops at its limit", () => {
  const root = scratchFolder();
  writeFiles(root, Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`data/${n}`, ""])));
  expect(survey(root, "data", { entries: 5, bytes: 1 }, () => false)).toMatchObject({ entries: 6, isComplete: false });
});

test("a file's time is the checkout's, unless it differs or the reality has built from another version", () => {
  expect(timeFor(900, 100, 500, false)).toBe(100);
  expect(timeFor(900, 100, 500, true)).toBe(900);
  expect(timeFor(100, 900, 500, true)).toBe(900);
  expect(timeFor(900, undefined, 500, false)).toBe(900);
  expect(timeFor(100, undefined, 2 ** 50, false)).toBeGreaterThan(2 ** 50);
});

test.each([
  ["saved with LF", ["a\r\n", "a\n", "b\n", "b\n"], "a\n"],
  ["saved with CRLF", ["a\n", "a\n", "b\r\n", "b\n"], "a\r\n"],
  ["whose line ends the patch changes", ["a\r\n", "a\r\n", "a\n", "a\n"], undefined],
  ["under a filter", ["n\r\n", "a\n", "o\n", "b\n"], undefined],
])("the other version of a file %s", (_, texts, wanted) => {
  expect(withEndsLike(...texts.map((text) => Buffer.from(text)))?.toString()).toBe(wanted);
});

describe.each(TIERS)("%s", (tier) => {
  test("each run starts with the ignored files, the checkout's times, line ends and modes, and its Git state", () => {
    const repo = fixedRepo({ ".gitignore": "dist\n*.o\n", "src/same.txt": "a\n" }, { tier });
    repo.sh("git config core.autocrlf true; git tag v1; touch -t 200001010000 src/same.txt");
    const before = repo.write({ "dist/a": "1\n", "src/a.o": "" }).state();
    const checks = [
      "grep -qx 1 dist/a && test -e src/a.o -a dist/a -nt src/same.txt",
      "grep -qx good value.txt || { grep -qx bad value.txt && test value.txt -nt dist/a; }",
      "grep -qx a src/same.txt && git diff --quiet",
      'test "$(git describe --tags) $(git branch --show-current)" = "v1 main"',
      'test -z "$(find . src src/same.txt -prune ! -perm -044)"',
      "mv dist moved && rm src/a.o && chmod 700 . src && chmod 600 src/same.txt && touch src/new",
    ];
    const { grid } = repo.trial(checks.map((check) => `{ ${check}; }`).join(" && "), ["--repeat", "2"]);
    expect(grid).toMatchObject({ "old/old": { passed: 2 }, "new/new": { passed: 2 } });
    expect(repo.state()).toEqual(before);
  });

  test("a huge file is overlaid, or else left out and named as the obstacle", () => {
    const repo = makeRepo({ ".gitignore": "data\n*.bin\n", a: "1" }, { tier }).write({ a: "2", "data/small": "" });
    repo.sh(`node -e 'for (const f of ["data/big", "one.bin"]) fs.ftruncateSync(fs.openSync(f, "w"), 2 ** 33)'`);
    const result = repo.trial("test -s one.bin && rm data/big && : >one.bin");
    expect(result).toMatchObject({ verdict: tier === "mounted" ? "unchanged" : "inconclusive", isolation: tier });
    if (tier === "portable") expect(notice(result, "needed-left-out")).toContain("one.bin (8,192 MB)");
    const newlyNeeds = repo.trial("grep -q 1 a || ls data/big");
    expect(newlyNeeds.reasonCode).toBe(tier === "mounted" ? "no-difference" : "files-left-out");
    for (const path of ["data/big", "one.bin"]) expect(statSync(join(repo.root, path)).size).toBe(2 ** 33);
  });
});

test("a lesson about generating a file is proven though the checkout has that file", () => {
  const repo = makeRepo({ ".gitignore": "gen.js\n" }).write({ "gen.js": "" });
  const commands = ["--avoid", "cat gen.js", "--prefer", "touch gen.js && cat gen.js", "--check", "test -f gen.js"];
  expect(repo.ask(["lesson", "add", "Generate first", ...commands, "--no-sandbox"]).status).toBe("proven");
});

test("a command that chooses by Git's changes sees the patch's files in every cell", () => {
  const repo = fixedRepo().write({ "a.test.js": "" });
  repo.trial('echo $(git diff --cached --name-only) >>"$OUTSIDE/seen"');
  expect(repo.sh('sort -u "$OUTSIDE/seen"')).toBe("a.test.js value.txt");
});
