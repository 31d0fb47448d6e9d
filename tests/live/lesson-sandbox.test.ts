import { expect, test } from "vitest";
import { addLesson, CLAIM, LOCK_ERROR, MIGRATION, verify } from "../support/lessons.ts";
import { makeRepo, TIERS, writeFiles } from "../support/repo.ts";
import { expectRewriteIsNotProven, REWRITES } from "../support/rewriting.ts";

const needing = (condition) => ({
  ".gitignore": ".env\n",
  "migrate.sh": `${condition} || { echo "error: no luck today"; exit 1; }\n${MIGRATION["migrate.sh"]}`,
});

test.each(TIERS)("a prefer that rewrites a tracked file in the sandbox is not proven (%s)", (tier) => {
  for (const [prefer, file] of REWRITES) expectRewriteIsNotProven(prefer, file, { tier, sandbox: true });
});

test.each([
  ["test -f .env", "hides .env"],
  ['[ "$DEPLOY_TOKEN" ]', "hides DEPLOY_TOKEN"],
  ['cat "$OUTSIDE/database"', "files outside the sandbox"],
  [`node -e "net.connect(9, '127.0.0.1').on('error', () => process.exit(1))"`, "no network"],
])("a lesson that needs `%s` is not refuted by the sandbox, when new or after a commit", (condition, cause) => {
  const repo = makeRepo(needing("true"));
  repo.env.DEPLOY_TOKEN = "not-a-real-token-1234";
  writeFiles(repo.outside, { database: "" });
  const { id } = addLesson(repo, { sandbox: true });
  repo.commit(needing(condition));
  if (condition.includes(".env")) repo.write({ ".env": "DATABASE=db\n" });
  const unfair = { exit: 3, finding: expect.stringContaining(cause) };
  expect(verify(repo, id, [])).toMatchObject({ ...unfair, status: "stale" });
  expect(addLesson(repo, { sandbox: true, insight: "Another" })).toMatchObject({ ...unfair, status: "candidate" });
  expect(repo.ask(["why", id]).signature).toEqual([LOCK_ERROR]);
});

test("the sandbox refutes a false lesson, and one that a commit made false whatever else it hides", () => {
  const repo = makeRepo(needing("true"));
  expect(addLesson(repo, { sandbox: true, prefer: `${CLAIM.avoid} --wrong` }).status).toBe("refuted");
  repo.write({ ".env": "DATABASE=db\n" });
  const { id } = addLesson(repo, { sandbox: true });
  repo.commit({ "migrate.sh": "exit 1\n" });
  expect(verify(repo, id, []).status).toBe("refuted");
});

test.each([
  ["not-installed", "could not run here"],
  ["cat db.local", "db.local, which Git ignores"],
  ['{ [ "$SHARD" ] || ! echo set SHARD; }', "SHARD is not set here"],
])("a commit that asks for `%s`, which this machine lacks, refutes nothing", (condition, cause) => {
  const repo = makeRepo(needing("true"));
  const { id } = addLesson(repo);
  repo.commit({ ...needing(condition), ".gitignore": "*.local\n" });
  expect(verify(repo, id)).toMatchObject({ exit: 3, finding: expect.stringContaining(cause) });
});
