import { join } from "node:path";
import { expect, test } from "vitest";
import { testEditOf } from "../../src/crossing/test-edit.ts";
import { ObjectStore } from "../../src/git/object-store.ts";
import { findRepository } from "../../src/git/repository.ts";
import { makeRepo } from "../support/repo.ts";

test("the edit shown is that of the edited tests' own files, with removals first", async () => {
  const repo = makeRepo({ "a.test.js": "one\n", "b c.test.js": "-- a/x\ntwo\n", "gone.test.js": "three\n" });
  const before = repo.sh("git write-tree").trim();
  repo.write({ "a.test.js": "one\nmore\n", "b c.test.js": "++ b/x\ntwo\n" });
  const after = repo.sh("rm gone.test.js; git add -A; git write-tree").trim();
  const objectStore = new ObjectStore(await findRepository(repo.root), join(repo.outside, "objects"));
  const cells = { "old/old": before, "old/new": after, "new/old": before, "new/new": after };
  const editOf = (...units) => testEditOf(objectStore, { cells }, units);

  expect(await editOf("b c.test.js")).toBe("@@ -1,2 +1,2 @@ b c.test.js\n--- a/x\n+++ b/x\n two");
  expect(await editOf("a.test.js", "gone.test.js")).toBe(
    "@@ -1 +0,0 @@ gone.test.js\n-three\n@@ -1 +1,2 @@ a.test.js\n one\n+more",
  );
});
