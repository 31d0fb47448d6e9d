import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { payloadsOf } from "../support/hooks.ts";
import { BUGGY, fixedRepo, makeRepo, TEST, writeFiles } from "../support/repo.ts";

const gc = (repo, age, ...flags) => repo.ask(["gc", "--older-than", age, ...flags]);
const objectKilobytes = (repo) => Number.parseInt(repo.sh("du -sk .git/hardknock/objects"), 10);

test("old snapshots and logs go unless a lesson rests on them, and their trials say so", () => {
  const repo = fixedRepo();
  const taught = repo.trial(`echo taught; ${TEST}`, ["--lesson", "Be good"]);
  // Git stores a file above this size in a pack of its own.
  repo.sh("git config core.bigFileThreshold 600k");
  repo.write({ "small.dump": randomBytes(500_000), "large.dump": randomBytes(700_000) });
  const { id } = repo.trial("echo other");
  repo.write({ "small.dump": null, "large.dump": null, "value.txt": "bad\n" });

  expect(gc(repo, "1h", "--dry-run")).toMatchObject({ snapshots: 0, logs: 0 });
  expect(gc(repo, "0s", "--dry-run")).toMatchObject({ snapshots: 1, logs: 1 });
  expect(objectKilobytes(repo)).toBeGreaterThan(1100);
  expect(gc(repo, "0s")).toMatchObject({ snapshots: 1, logs: 1, inUse: false });
  expect(objectKilobytes(repo)).toBeLessThan(300);

  expect(repo.json(["show", id]).verdict).toBe("unchanged");
  for (const args of [["show", "--diff"], ["apply"], ["replay"]])
    expect(repo.ask([...args, id]).error).toMatchObject({
      code: "objects_missing",
      message: expect.stringContaining(`trial ${id} was dropped by \`dojo gc`),
    });
  expect(repo.json(["show", taught.id, "--logs"]).runs[0].log).toBe("taught\n");
  expect(repo.json(["apply", taught.id]).written).toEqual(["value.txt"]);
});

test("a running trial and an agent's session keep their snapshots", async () => {
  const repo = fixedRepo().write({ "notes.txt": "the user's own\n" });
  const session = payloadsOf("claude", repo.root, repo.outside);
  const hook = (phase) => repo.dojo(["hook", "claude"], { input: JSON.stringify(session.event(phase)) });
  hook("start");
  repo.write({ "notes.txt": "the agent's\n" });
  const { done } = repo.start('touch "$OUTSIDE/started"; until [ -e "$OUTSIDE/go" ]; do sleep 0.1; done', [
    "--isolation",
    "portable",
  ]);
  await vi.waitFor(() => expect(existsSync(join(repo.outside, "started"))).toBe(true), { timeout: 60_000 });
  const collected = gc(repo, "0s");
  writeFiles(repo.outside, { go: "" });
  expect([collected.inUse, (await done).status]).toEqual([true, 0]);
  expect(repo.dojo(["show", "--diff"]).stdout).toContain("+the agent's");

  expect(gc(repo, "0s").snapshots).toBe(1);
  repo.write({ "value.txt": "better\n" });
  const { stdout, stderr } = hook("stop");
  const [, baseline] = /--baseline (\w+)/.exec(stdout + stderr);
  expect(repo.sh(`GIT_ALTERNATE_OBJECT_DIRECTORIES=.git/hardknock/objects git show ${baseline}:notes.txt`)).toBe(
    "the user's own",
  );
});

test("a solve whose snapshot was dropped says so", () => {
  const repo = makeRepo(BUGGY);
  const flags = ["--agent", "echo worse >value.txt", "--attempts", "1", "--no-sandbox"];
  const { id } = repo.json(["solve", "fix it", ...flags, "--", TEST]);
  gc(repo, "0s");
  expect(repo.json(["show", id]).stop).toBe("attempts");
  expect(repo.dojo(["show", id, "--diff"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`solve ${id} was dropped`),
  });
});
