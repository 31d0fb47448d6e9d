import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addLesson } from "../../support/lessons.ts";
import { makeRepo } from "../../support/repo.ts";

const FILE = ".agents/skills/recover/SKILL.md";

test("a skill is rendered, and is replaced only by a version that beats it", () => {
  const repo = makeRepo({ "state/keep": "" });
  const add = (step, more = {}) =>
    addLesson(repo, {
      skill: "recover",
      avoid: null,
      prefer: null,
      given: "touch state/lock",
      check: "! ls state/*lock",
      step,
      ...more,
    });
  const first = add(["cd state", "rm lock # the stale one"]);
  expect(first).toMatchObject({ status: "proven", skill: { steps: ["cd state", "rm lock # the stale one"] } });
  repo.dojo(["context", "--write"]);
  expect(repo.read(FILE)).toContain("rm lock");

  const slower = add(["sleep 0.2", "rm state/lock"]);
  expect(slower).toMatchObject({ status: "candidate", reason: expect.stringContaining("does not beat") });
  expect(repo.ask(["lesson", "promote", slower.id, "--yes"]).error.hint).toContain("must win");
  const elsewhere = add(["rm -f state/other.lock"], { given: "touch state/other.lock" });
  expect(elsewhere).toMatchObject({
    status: "candidate",
    reason: expect.stringContaining("fails the check of the present"),
  });

  const wider = add(["rm state/*lock"], { given: "touch state/lock state/other.lock" });
  expect(wider.status).toBe("proven");
  expect(repo.ask(["lesson", "show", first.id])).toMatchObject({
    status: "retired",
    reason: expect.stringContaining("replaced by"),
  });
  repo.dojo(["context", "--write"]);
  expect(repo.read(FILE)).toContain("rm state/*lock");
  repo.ask(["lesson", "retire", wider.id, "--yes"]);
  repo.dojo(["context", "--write"]);
  expect(existsSync(join(repo.root, ".agents"))).toBe(false);
});
