import { expect, test } from "vitest";
import { verify } from "../../support/lessons.ts";
import { fixedRepo, makeRepo, TEST } from "../../support/repo.ts";

const BUGGY = "# Splits a bill.\nshare() {\n  echo $(($1 / 3))\n}\n";
const FIXED = BUGGY.replace("$1 / 3", "($1 + 2) / 3");
const TAP =
  '. ./share.sh; echo 1..1; [ "$(share 10)" = 4 ] && echo "ok 1 - rounds up" || { echo "not ok 1 - rounds up"; exit 1; }\n';

test("a patch trial becomes a lesson, which is proven again on later code", () => {
  const repo = makeRepo({ "share.sh": BUGGY, "test.sh": "true\n" }).write({ "share.sh": FIXED, "test.sh": TAP });
  const { lesson, id: trial } = repo.trial(TEST, ["--lesson", "Round shares up"]);
  const trigger = { file: "share.sh", code: "echo $(($1 / 3))" };
  expect(lesson).toMatchObject({
    status: "proven",
    scope: ["share.sh"],
    trials: [trial],
    fix: { trigger, tests: ["rounds up"] },
  });
  expect(repo.ask(["lesson", "add", "Round shares up", "--from", trial])).toMatchObject({
    id: lesson.id,
    trials: [trial],
  });
  expect(repo.ask(["why", lesson.id]).diff).toContain("+  echo $((($1 + 2) / 3))");

  repo.commit({ "share.sh": `${FIXED}other() { :; }\n`, "test.sh": `# Checks shares.\n${TAP}` });
  expect(verify(repo, lesson.id)).toMatchObject({ was: "stale", status: "proven", drifted: ["test.sh changed"] });
  repo.commit({ "share.sh": BUGGY });
  expect(verify(repo, lesson.id).outcome).toBe("proven");
  repo.commit({ "share.sh": "share() { echo 4; }\n" });
  expect(verify(repo, lesson.id)).toMatchObject({ exit: 3, finding: expect.stringContaining("no longer fits") });
  repo.commit({ "share.sh": `${FIXED}share() { echo 4; }\n` });
  expect(verify(repo, lesson.id).status).toBe("refuted");
  const again = (...flags) => repo.ask(["lesson", "add", "Round shares up", "--from", trial, ...flags]);
  expect(again()).toMatchObject({ exit: 3, status: "refuted", outcome: "skipped" });
  expect(again("--trigger", "x ".repeat(2001)).error.message).toContain("longer than 4000");
});

test("a fix that takes out no code has no trigger, whatever prose or lockfile it changes", () => {
  const repo = makeRepo({ "README.md": "Rounds down\n", "go.sum": "old v1\n", "share.sh": BUGGY, "test.sh": TAP });
  repo.write({
    "README.md": "Rounds up\n",
    "go.sum": "new v2\n",
    "share.sh": BUGGY.replace("{\n", "{\n  set -- 12\n"),
  });
  const { lesson } = repo.trial(TEST, ["--lesson", "Round shares up"]);
  expect(lesson).toMatchObject({ status: "proven", fix: { trigger: null } });
});

test("a trial that fixes nothing makes only a candidate", () => {
  const { verdict, lesson } = fixedRepo().trial("true", ["--lesson", "It helps"]);
  expect([verdict, lesson.status]).toEqual(["unchanged", "candidate"]);
});

test("an agent's own check counts only where the baseline lists it, and its prose is unreviewed", () => {
  const agent = { env: { CODEX_THREAD_ID: "1" } };
  const settings = { ".hardknock/config.toml": `checks = ["${TEST}"]\n` };
  const lessonIn = (repo) => repo.trial(TEST, ["--lesson", "Be good"], agent).lesson;
  const repo = fixedRepo().write(settings);
  const { id, trials, ...unlisted } = lessonIn(repo);
  expect(unlisted).toMatchObject({ status: "candidate", reason: expect.stringContaining("`checks`") });
  expect(repo.dojo(["lesson", "list"]).stdout).toContain("candidate  (unreviewed) Be good");
  expect(repo.ask(["lesson", "add", "Be good", "--from", trials[0]])).toMatchObject({ id, status: "proven", trials });
  expect(lessonIn(fixedRepo(settings))).toMatchObject({ status: "proven", reviewed: false });
});
