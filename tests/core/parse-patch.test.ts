import { expect, test } from "vitest";
import { changedLines, parsePatch } from "../../src/core/parse-patch.ts";
import { makeRepo } from "../support/repo.ts";

const numbersIn = ({ hunks }) =>
  hunks.map(({ lines }) => lines.map(({ kind, before = "", after = "" }) => `${kind} ${before}:${after}`));

test("a patch is read by file, and no content poses as a header", () => {
  const repo = makeRepo({ "a b.sql": "one\n-- a/remark\nthree\n", "old.txt": "same\n" });
  repo.write({ "a b.sql": "one\n++ b/x\ndiff --git a/x b/x\nthree\n", "logo.png": Buffer.from([0, 1]) });
  const files = parsePatch(repo.sh("git mv old.txt new.txt; git add -A; git diff --cached --binary"));
  expect(files.map(({ name }) => name)).toEqual(["a b.sql", "logo.png", "new.txt"]);
  expect(files.map(numbersIn)).toEqual([[["same 1:1", "removed 2:", "added :2", "added :3", "same 3:4"]], [], []]);
  expect(changedLines(files[0], "removed")).toEqual(["-- a/remark"]);
  expect(changedLines(files[0], "added")).toEqual(["++ b/x", "diff --git a/x b/x"]);
  expect(files[1].header).toContain("GIT binary patch");
  expect(files[2].header).toContain("rename from old.txt");
});

test("a removed file keeps its name, and each hunk counts its own lines", () => {
  const repo = makeRepo({ "gone.txt": "a\n", "kept.txt": "1\n2\n3\n4" });
  repo.write({ "kept.txt": "one\n2\n3\nfour" });
  const files = parsePatch(repo.sh("rm gone.txt; git diff -U0"));
  expect(files.map(({ name }) => name)).toEqual(["gone.txt", "kept.txt"]);
  expect(numbersIn(files[1])).toEqual([
    ["removed 1:", "added :1"],
    ["removed 4:", "remark :", "added :4", "remark :"],
  ]);
});

test("hunks with no header are a file with no name, and an empty patch has no file", () => {
  expect(parsePatch("@@ -3 +3 @@ a.test.js\n-a\n+b\n...")).toMatchObject([
    { name: "", hunks: [{ lines: [{ before: 3 }, { after: 3 }, { kind: "remark" }] }] },
  ]);
  expect(parsePatch("\n")).toEqual([]);
});
