import { expect, test } from "vitest";
import { readDiff } from "../../src/web/components/read-diff.ts";
import { makeRepo } from "../support/repo.ts";

test("a patch is read by file, and no content poses as a header", () => {
  const repo = makeRepo({ "a b.sql": "one\n-- a/remark\nthree\n", "old.txt": "same\n" });
  repo.write({ "a b.sql": "one\n++ b/x\ndiff --git a/x b/x\nthree\n", "logo.png": Buffer.from([0, 1]) });
  const files = readDiff(repo.sh("git mv old.txt new.txt; git add -A; git diff --cached --binary"));
  expect(files.map(({ name }) => name)).toEqual(["a b.sql", "logo.png", "new.txt"]);
  expect(
    files.map(({ lines }) => lines.map(({ kind, before = "", after = "" }) => `${kind} ${before}:${after}`)),
  ).toEqual([
    ["remark :", "same 1:1", "removed 2:", "added :2", "added :3", "same 3:4"],
    ["remark :", "remark :"],
    ["remark :"],
  ]);
});
