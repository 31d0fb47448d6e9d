import { expect, test } from "vitest";
import { sessionOf } from "../../support/hooks.ts";
import { addLesson, CLAIM, LOCK_ERROR, MIGRATION, plant, storeOf, verify } from "../../support/lessons.ts";
import { makeRepo } from "../../support/repo.ts";

const needing = (condition, complaint = "no luck today") => ({
  "migrate.sh": `${condition} || { echo "${complaint}"; exit 1; }\n${MIGRATION["migrate.sh"]}`,
});
const unfair = (cause) => ({ exit: 3, outcome: "unproven", finding: expect.stringContaining(cause) });

test("only a fair run refutes a proven lesson, and no other run's error becomes its signature", () => {
  const repo = makeRepo(MIGRATION).commit(needing('[ "$REGION" ]', "error: which region is it?"));
  const env = { REGION: "eu" };
  const { id } = addLesson(repo, {}, { env });
  const again = (options = { env }) => repo.ask(["lesson", "verify", id, "--no-sandbox"], options);

  repo.commit({ "notes.txt": "later" });
  expect(again({})).toMatchObject({ ...unfair("this machine differs"), status: "proven" });
  repo.write({ "migrate.sh": "exit 1\n" });
  const halfDone = again();
  expect(halfDone).toMatchObject(unfair("uncommitted changes"));
  expect(halfDone.notices.at(-1)).toContain("Commit or stash migrate.sh");
  repo.sh("git checkout -qf -b other HEAD~2");
  repo.commit({ "migrate.sh": "exit 2\n" });
  expect(again()).toMatchObject(unfair("this branch lacks the commit"));
  repo.sh("git checkout -q main");
  expect(repo.ask(["why", id])).toMatchObject({ status: "proven", signature: [LOCK_ERROR] });
  expect(repo.ask(["lesson", "search", "error: which region is it?"])).toEqual([]);

  repo.commit({ "migrate.sh": "exit 1\n" });
  expect(again()).toMatchObject({ exit: 1, status: "refuted" });
});

test("a new lesson is refuted where it lacked nothing", () => {
  const repo = makeRepo({ ...MIGRATION, ".gitignore": "*.local\n", "other.sh": "grep -q yes db.local\n" });
  expect(addLesson(repo, { prefer: `${CLAIM.avoid} --wrong` })).toMatchObject({ exit: 1, status: "refuted" });
  expect(addLesson(repo, { prefer: '[ "$REGION" ]' })).toMatchObject(unfair("REGION is not set here"));
  repo.write({ "db.local": "yes" });
  expect(addLesson(repo, { prefer: "sh other.sh" })).toMatchObject({ ...unfair("db.local"), status: "candidate" });
});

test("a lesson whose commit was squashed can still be refuted", () => {
  const repo = makeRepo({ README: "" }).commit(MIGRATION);
  const { id } = addLesson(repo);
  repo.sh("git commit -q --amend -m squashed");
  repo.commit({ "migrate.sh": "exit 1\n" });
  expect(verify(repo, id).status).toBe("refuted");
});

test("a lesson about the whole repository is not told beside an error that is not its own", () => {
  const repo = makeRepo(MIGRATION);
  plant(storeOf(repo));
  const agent = sessionOf("claude", repo);
  expect(agent.ran("make", 1, "error: no rule")).toBe("");
  expect(agent.ran("ls")).toContain("Migrate online");
});
