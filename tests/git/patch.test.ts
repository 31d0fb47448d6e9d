import { expect, test } from "vitest";
import { BUGGY, makeRepo, TEST, writeFiles } from "../support/repo.ts";

const toCrlf = (text) => text.replace(/\r?\n/g, "\r\n");
const LONG = Array.from({ length: 20 }, (_, n) => `line ${n}\n`).join("");

/** A change to LF, CRLF, binary and renamed files, committed on a branch. */
function changedRepo() {
  const repo = makeRepo({
    ...BUGGY,
    "dos.txt": "one\r\n\r\ntwo\r\n",
    "blank.txt": "a\n\nb",
    "image.bin": Buffer.from([0, 1, 2]),
    "old name.txt": LONG,
  });
  repo.sh("git checkout -qb fix; git mv 'old name.txt' 'nöu name.txt'");
  repo.commit({ "value.txt": "good\n", "dos.txt": "one\r\n\r\nthree\r\n", "blank.txt": "a\n\nç" });
  repo
    .commit({ "image.bin": Buffer.from([0, 255, 10, 13]), "z/added.txt": "new\n", "value.txt": "good\nstill\n" })
    .sh("git checkout -q main");
  return repo;
}

const DIFF = "git diff --binary main fix";

test.each([
  ["git diff", DIFF, (text) => text],
  ["git diff --no-prefix", `${DIFF} --no-prefix`, (text) => text],
  ["git format-patch, as a series", "git format-patch --stdout main..fix", (text) => text],
  ["Notepad, with CRLF and a byte order mark", DIFF, (text) => `\ufeff${toCrlf(text)}`],
  ["a Windows editor, from a series", "git format-patch --stdout main..fix", toCrlf],
  ["PowerShell, in UTF-16", DIFF, (text) => Buffer.from(`\ufeff${toCrlf(text)}`, "utf16le")],
  ["an editor that pads its headers", DIFF, (text) => text.replace(/^(?:diff|index|new|rename) .*/gm, "$&  ")],
  ["an editor that trims the end", DIFF, (text) => toCrlf(text).replace(/^ \r$/gm, "\r").trimEnd()],
])("a patch saved by %s gives the tree that it was made from", (_, command, save) => {
  const repo = changedRepo();
  repo.sh(`${command} > ../made.patch`);
  writeFiles(repo.outside, { "fix.patch": save(repo.read("../made.patch")) });
  const before = repo.state();
  const result = repo.trial("true", ["--candidate", "../fix.patch"]);
  expect(result.candidate?.tree ?? result.error).toBe(repo.sh("git rev-parse fix^{tree}"));
  expect(repo.state()).toEqual(before);
});

test.each([
  "cp value.txt value.txt.orig; echo good > value.txt; diff -u value.txt.orig value.txt",
  "echo good > value.txt.new; diff -u value.txt value.txt.new",
])("a plain diff of two files applies: %s", (command) => {
  const repo = makeRepo(BUGGY);
  repo.sh(`(${command}) > ../plain.patch || git checkout -q .`);
  expect(repo.trial(TEST, ["--candidate", "../plain.patch"]).verdict).toBe("improved");
});

test("a patch can come on standard input, from a subfolder", () => {
  const repo = changedRepo().write({ "sub/file": "" });
  const input = `${repo.sh("git diff main fix -- value.txt")}\n`;
  expect(repo.trial(`cd .. && ${TEST}`, ["--candidate", "-"], { input, cwd: "sub" }).verdict).toBe("improved");
});

test.each([
  ["holds no diff", "echo hello"],
  ["holds no diff", "true"],
  ["holds colour codes", "git diff --color main fix"],
  ["has spaces added to the ends of its lines", "git diff main fix -- value.txt | sed 's/$/  /'"],
  ["has no-break spaces", "git diff main fix -- blank.txt | sed 's/^ /\u00a0/'"],
  ["does not apply to the baseline: .*value.txt", "git diff fix~1 fix -- value.txt"],
  ["does not apply to the baseline: .*image.bin", "git diff main fix"],
  [
    "does not apply to the baseline: invalid path",
    "printf -- '--- /dev/null\\n+++ b/../escape\\n@@ -0,0 +1 @@\\n+x\\n'",
  ],
])("a bad patch is refused: %s", (cause, command) => {
  const repo = changedRepo();
  repo.sh(`${command} > ../bad.patch`);
  const error = { code: "bad_patch", message: expect.stringMatching(`^../bad.patch ${cause}`) };
  expect(repo.trial("true", ["--candidate", "../bad.patch"])).toMatchObject({ status: 2, error });
});
