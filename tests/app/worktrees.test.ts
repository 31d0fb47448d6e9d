import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUGGY, makeRepo, notice, noticeCodes, TEST } from "../support/repo.ts";

test("with no id, a command means the latest trial of its own worktree", () => {
  const repo = makeRepo({ "a.txt": "1\n", "b.txt": "1\n" });
  repo.sh("git worktree add -q ../other; echo 2 >a.txt; git diff >../mine.patch; git checkout -q .");
  const other = repo.at(join(repo.outside, "other")).write({ "b.txt": null });
  const mine = repo.trial("true", ["--candidate", "../mine.patch"]);
  expect(other.json(["show"]).error.message).toBe("This worktree has no trial yet.");
  const theirs = other.trial("true");
  expect([repo, other].map((each) => each.json(["show"]).id)).toEqual([mine.id, theirs.id]);
  expect(repo.json(["apply"])).toMatchObject({ id: mine.id, written: ["a.txt"], removed: [] });
  expect(repo.json(["show", theirs.id]).id).toBe(theirs.id);

  repo.sh("git worktree move ../other ../moved");
  expect(repo.at(join(repo.outside, "moved")).json(["show"]).id).toBe(theirs.id);
  repo.sh("git worktree remove -f ../moved; git worktree add -q --detach ../other");
  expect(other.json(["apply"]).error.code).toBe("unknown_trial");
});

test("apply keeps permissions, through a rename too, and changes only the executable bit", () => {
  const lines = "one\ntwo\nthree\nfour\n";
  const repo = makeRepo({ "own.ini": "1\n", "keys/old": lines, tool: "1\n", "was-tool": "#!/bin/sh\n" });
  repo.sh(`echo 2 >own.ini; git mv keys/old keys/new; echo five >>keys/new; chmod +x tool; chmod -x was-tool
    git diff HEAD >../change.patch; git reset -q --hard
    chmod 600 own.ini keys/old; chmod 640 tool; chmod 700 keys was-tool`);
  repo.trial("true", ["--candidate", "../change.patch"]);
  expect(repo.json(["apply"]).status).toBe(0);
  const modeOf = (path) => (statSync(join(repo.root, path)).mode & 0o777).toString(8);
  expect(["own.ini", "keys", "keys/new", "tool", "was-tool"].map(modeOf)).toEqual(["600", "700", "600", "750", "600"]);
});

test("stray files do not hide committed work, and commits that are not covered are named", () => {
  const repo = makeRepo({ ...BUGGY, "load.sh": "cat rates.json\n" }).commit({ "value.txt": "good\n" });
  const baselineWith = (files) => {
    const result = repo.write(files).trial("true");
    repo.sh("git clean -qfd; git checkout -q .");
    return [result.baseline.label.replace(/ \(.*/, ""), ...noticeCodes(result)];
  };
  expect(baselineWith({ "verdict.txt": "", "logs/run.out": "" })).toEqual(["HEAD^", "stray-files"]);
  expect(baselineWith({ "rates.json": "{}" })).toEqual(["HEAD"]);
  expect(baselineWith({ "lib.js": "1" })).toEqual(["HEAD"]);

  repo.sh("git checkout -qb task");
  repo.commit({ "value.txt": "worse\n" }).write({ "debug.js": "1" });
  expect(repo.trial(TEST)).toMatchObject({ verdict: "regressed" });
  expect(baselineWith({ "a.test.js": "" })).toEqual(["HEAD", "commits-not-covered"]);
  const result = repo.write({ "value.txt": "other\n", "dump.sql": Buffer.alloc(11e6) }).trial("true");
  expect(notice(result, "commits-not-covered")).toContain("the 1 commit that HEAD has beyond main");
  expect(notice(result, "large-file")).toContain("dump.sql (11 MB)");
});
