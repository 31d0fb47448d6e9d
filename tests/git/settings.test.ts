import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { hunksBetween } from "../../src/git/hunks.ts";
import { ObjectStore } from "../../src/git/object-store.ts";
import { findRepository } from "../../src/git/repository.ts";
import { git, tryGit } from "../../src/git/run.ts";
import { makeRepo } from "../support/repo.ts";

test.each([
  ["GIT_LITERAL_PATHSPECS", "1"],
  ["GIT_ICASE_PATHSPECS", "1"],
  ["GIT_DIFF_OPTS", "--unified=5"],
])("%s, which a hook or an editor may pass on, does not change a diff's hunks", async (name, value) => {
  const repo = makeRepo({ a: "1\n2\n3\n", A: "1\n" }).commit({ a: "one\n2\nthree\n", A: "2\n" });
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const objectStore = new ObjectStore(await findRepository(repo.root), join(repo.outside, "objects"));
  const hunks = await hunksBetween(objectStore, "HEAD^", "HEAD");
  expect(hunks.map(({ change, spans }) => `${change.path} ${spans?.old.start}`)).toEqual(["A 0", "a 0", "a 2"]);
});

test("the user's settings change neither what Git prints nor which patches fit", async () => {
  const repo = makeRepo({ a: "1\n\nx y\n4\n" }).commit({ a: "one\n\nx y\nfour\n" });
  const cwd = repo.root;
  const diff = () => git(["diff-tree", "-p", "HEAD^", "HEAD"], { cwd });
  const patch = await diff();
  repo.sh(`git config diff.suppressBlankEmpty true; git config apply.ignoreWhitespace change
    git config color.ui always; git config color.grep always`);
  expect(await diff()).toBe(patch);
  expect(await git(["grep", "-lz", "one"], { cwd })).toBe("a\0");
  const fits = async (text) => (await tryGit(["apply", "--check", "-R"], { cwd, input: `${text}\n` })).exitCode === 0;
  expect([await fits(patch), await fits(patch.replace("x y", "x   y"))]).toEqual([true, false]);
});
