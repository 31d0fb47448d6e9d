import { expect, test } from "vitest";
import { sessionOf } from "../support/hooks.ts";
import { addLesson, CLAIM, MIGRATION, plant, storeOf } from "../support/lessons.ts";
import { makeRepo } from "../support/repo.ts";

// No command that is given to the guard is ever run.
const AGENT = { env: { CLAUDECODE: "1" } };
const PUSH = "git push --force";

test("dojo guard exits 0, 3 or 1, with no store or repository", () => {
  const repo = makeRepo(MIGRATION);
  const rule = (...words) => repo.json(["guard", ...words], { cwd: ".." });
  expect(rule("ls")).toEqual({ status: 0, decision: "allow", reason: "No rule applies.", rule: null });
  expect(rule("--", ...PUSH.split(" "))).toMatchObject({ status: 3, decision: "ask", rule: "rollback.force-push" });
  expect(rule("rm -rf /")).toMatchObject({ status: 1, decision: "deny", rule: "hardline.wipe" });
  expect(rule()).toMatchObject({ status: 2, error: { code: "usage" } });
});

test("a person's approval lets one command through once, and never the hardline", () => {
  const repo = makeRepo(MIGRATION);
  const agent = sessionOf("codex", repo);
  const [, code] = /dojo approve (\w+)/.exec(agent.command(PUSH));
  expect(repo.ask(["approve"])).toMatchObject([{ code, command: PUSH, place: repo.root }]);
  expect(agent.command(`dojo approve ${code} --yes`)).toContain("for a person");
  expect(repo.ask(["approve", code, "--yes"], AGENT).error.code).toBe("needs_person");
  expect(repo.ask(["approve", code]).error.code).toBe("needs_person");
  expect(repo.ask(["approve", code, "--yes"]).exit).toBe(0);
  expect(repo.ask(["guard", PUSH], AGENT).rule).toBe("approved");
  const stopped = [`${PUSH} origin`, PUSH, PUSH].map((line) => agent.command(line) !== "");
  expect(stopped).toEqual([true, false, true]);
  expect(repo.ask(["approve", "rm -rf /", "--yes"]).error.message).toContain("No approval lifts this");
});

test("a proven lesson is armed, only advises once it is stale, and can be disarmed by a person", () => {
  const repo = makeRepo(MIGRATION);
  const { id } = addLesson(repo);
  const guard = () => repo.ask(["guard", CLAIM.avoid]);
  expect(repo.ask(["reflex", "list"])).toMatchObject([{ id, state: "armed" }]);
  expect(guard()).toMatchObject({ exit: 1, decision: "deny", lesson: id, prefer: CLAIM.prefer });
  expect([CLAIM.avoid, CLAIM.prefer].map((line) => repo.ask(["reflex", "test", line]).exit)).toEqual([1, 0]);

  expect(repo.ask(["reflex", "disarm", id, "--yes"], AGENT).error.code).toBe("needs_person");
  expect(repo.ask(["reflex", "disarm", id, "--yes"])).toMatchObject({ armed: false, obstacle: "disarmed by test" });
  expect(guard().decision).toBe("allow");
  expect(repo.ask(["reflex", "arm", id])).toMatchObject({ exit: 0, state: "armed" });

  repo.write({ "migrate.sh": "touch migrated\n" });
  expect(guard()).toMatchObject({ exit: 0, decision: "advise", reason: expect.stringContaining("migrate.sh changed") });
  expect(sessionOf("claude", repo).command(CLAIM.avoid)).toMatch(/^(?!.*permissionDecision).*additionalContext.*stale/);
  repo.sh("git checkout migrate.sh");
  repo.ask(["lesson", "retire", id, "--yes"]);
  expect([guard().decision, repo.ask(["reflex", "list"])]).toEqual(["allow", []]);
});

test("a reflex holds in a linked worktree, and is unarmed when its command is approved and works", () => {
  const main = makeRepo(MIGRATION);
  plant(storeOf(main));
  main.sh("git worktree add -q ../linked");
  const repo = main.at(`${main.outside}/linked`);
  const agent = sessionOf("gemini", repo);
  expect(agent.command(CLAIM.avoid)).toContain("deny");
  repo.ask(["approve", CLAIM.avoid, "--yes"]);
  expect(agent.command(CLAIM.avoid)).toBe("");
  agent.ran(`${CLAIM.avoid} || true`);
  expect(agent.command(CLAIM.avoid)).toContain("deny");
  agent.ran(CLAIM.avoid);
  expect(main.ask(["reflex", "list"])).toMatchObject([
    { state: "unarmed", obstacle: expect.stringContaining("has succeeded"), firings: 2 },
  ]);
});
