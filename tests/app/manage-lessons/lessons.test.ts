import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addLesson, CLAIM, LOCK_ERROR, MIGRATION, plant, storeOf, verify } from "../../support/lessons.ts";
import { makeRepo, writeFiles } from "../../support/repo.ts";

const AGENT = { env: { CLAUDECODE: "1" } };
/** Succeeds on the nth call only, counting in a file outside the reality. */
const onCall = (n) => `echo >> "$OUTSIDE/calls"; [ "$(wc -l < "$OUTSIDE/calls")" -eq ${n} ]`;

test("a lesson is proven against avoid and doing nothing, gains evidence when added again, and can be traced", () => {
  const repo = makeRepo(MIGRATION);
  const before = repo.state();
  const first = addLesson(repo, { scope: "db" });
  expect(first).toMatchObject({ exit: 0, status: "proven", scope: ["db/**"], ...CLAIM });
  const again = addLesson(repo, { insight: " Migrate  online\n", scope: "./db/" });
  expect([again.id, again.trials.length]).toEqual([first.id, 2]);
  expect(again.confidence).toBeGreaterThan(first.confidence);
  expect([first, again].map(({ reason }) => reason.endsWith("earlier runs count too"))).toEqual([false, true]);
  expect(repo.ask(["lesson", "list"])).toHaveLength(1);
  expect(repo.state()).toEqual(before);

  const why = repo.ask(["why", first.id.slice(0, 6)]);
  expect(why).toMatchObject({ proposedBy: { kind: "person", name: "test" }, signature: [LOCK_ERROR] });
  expect(why.history.map(({ status }) => status)).toEqual(["candidate", "proven", null]);
  expect(why.trials[0].runs).toHaveLength(18);
  expect(repo.json(why.trials[0].replay.split(" ").slice(1))).toMatchObject({
    verdict: "improved",
    replay: { drift: [] },
  });

  const pasted = 'Traceback\nLockError: tenant 12 is locked by /opt/x/nightly.py\n(AND OR "*';
  expect(repo.ask(["lesson", "search"], { input: pasted })).toMatchObject([{ id: first.id }]);
  expect(repo.ask(["context", "db/new.sql"])).toHaveLength(1);
  expect(repo.ask(["context", "migrate.sh"])).toEqual([]);
});

test.each([
  ["--prefer true with no check", { prefer: "true", check: null }, "exit 0 alone"],
  ["--check true", { check: "true" }, "after doing nothing"],
  ["a check that only avoid spoils", { avoid: "rm migrate.sh", check: "test -f migrate.sh" }, "after doing nothing"],
  ["an avoid that fails and still does the job", { avoid: "touch migrated; exit 1" }, "avoid did not fail"],
  ["a flaky avoid", { avoid: `${onCall(3)} && touch migrated` }, "flaky"],
  ["a flaky prefer", { prefer: `${onCall(3)} || touch migrated` }, "prefer failed 1 of"],
])("%s stays a candidate, also on a second try", (_, flags, reason) => {
  const repo = makeRepo(MIGRATION);
  expect(addLesson(repo, flags)).toMatchObject({
    exit: 3,
    status: "candidate",
    reason: expect.stringContaining(reason),
  });
  expect(addLesson(repo, flags).status).toBe("candidate");
  expect(repo.ask(["context"])).toEqual([]);
});

test("a named test promotes without a check, but not by being left out", () => {
  const repo = makeRepo({
    "tap.sh": 'if [ "$1" ]; then echo "ok 1 - $1"; else echo "not ok 1 - dates"; fi; echo 1..1; [ "$1" ]',
  });
  const add = (prefer) => addLesson(repo, { avoid: "sh tap.sh", prefer, check: null }).status;
  expect([add("sh tap.sh dates"), add("sh tap.sh other")]).toEqual(["proven", "candidate"]);
});

test("a lesson goes stale with its files, is proven again, and is refuted when avoid works", () => {
  const repo = makeRepo(MIGRATION);
  const { id } = addLesson(repo, { watch: "db" });
  const show = () => repo.ask(["lesson", "show", id]);
  repo.write({ "migrate.sh": MIGRATION["migrate.sh"].replaceAll("\n", "\r\n"), "other.txt": "" });
  expect(show().status).toBe("proven");
  repo.write({ "migrate.sh": `${MIGRATION["migrate.sh"]}# note\n`, "db/new.sql": "" });
  expect(show()).toMatchObject({ status: "stale", drift: ["db/** changed", "migrate.sh changed"] });
  expect(repo.dojo(["context"]).stdout).toMatch(/stale/i);
  expect(repo.ask(["lesson", "verify", "--stale", "--no-sandbox"])).toMatchObject([
    { was: "stale", status: "proven", drifted: ["db/** changed", "migrate.sh changed"] },
  ]);

  repo.commit({ "migrate.sh": "touch migrated\n" });
  expect(verify(repo, id)).toMatchObject({ exit: 1, status: "refuted" });
  expect(repo.ask(["context"])).toEqual([]);
  repo.write(MIGRATION);
  expect(verify(repo, id).status).toBe("proven");
});

test("one flaky run refutes nothing, and a prefer that keeps failing does", () => {
  const repo = makeRepo(MIGRATION);
  const { id } = addLesson(repo);
  repo.write({ "migrate.sh": `if [ -z "$1" ]; then ${onCall(1)} || exit 1; fi; touch migrated\n` });
  expect(verify(repo, id).status).toBe("proven");
  repo.write({ "migrate.sh": `[ "$1" ] || exit 1; ${onCall(1)} || touch migrated\n` }).sh('rm "$OUTSIDE/calls"');
  expect(verify(repo, id)).toMatchObject({ outcome: "unproven", status: "stale" });
  repo.commit({ "migrate.sh": "exit 1\n" });
  expect(verify(repo, id)).toMatchObject({ status: "refuted", reason: "prefer failed 8 runs in a row" });
  const strips = [...repo.dojo(["why", id]).stdout.matchAll(/passed \d+ of (\d+): (.*)/g)];
  expect(strips.length).toBeGreaterThan(6);
  for (const [, runs, strip] of strips) expect(strip.split(" ")).toHaveLength(Number(runs));
});

test("a new major version of a tool makes a lesson stale, and changes no context file", () => {
  const repo = makeRepo(MIGRATION);
  const install = (version) =>
    writeFiles(repo.outside, {
      "bin/make": `#!/bin/sh\n[ "$1" = --version ] && echo ${version} || sh migrate.sh "$@"\n`,
    });
  repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;
  install("4.3");
  const { id } = addLesson(repo, { avoid: "make", prefer: "make --online" });
  expect(repo.dojo(["context", "--check"]).status).toBe(1);
  repo.dojo(["context", "--write"]);
  install("4.4");
  expect(repo.ask(["lesson", "show", id]).status).toBe("proven");
  install("5.0");
  expect(repo.ask(["lesson", "show", id])).toMatchObject({ status: "stale", drift: ["make 4.3 -> 5.0"] });
  expect(repo.dojo(["context", "--check"]).status).toBe(0);
});

test("outside state takes a reset, and a failing reset is an error", () => {
  const repo = makeRepo(MIGRATION);
  const outside = { prefer: 'touch "$OUTSIDE/done"', check: 'test -f "$OUTSIDE/done"' };
  expect(addLesson(repo, outside)).toMatchObject({
    status: "candidate",
    notices: [expect.stringContaining("--reset")],
  });
  expect(addLesson(repo, { ...outside, reset: "echo no database; false" }).error.message).toContain("no database");
  expect(addLesson(repo, { ...outside, reset: 'rm -f "$OUTSIDE/done"' }).status).toBe("proven");
});

test("promoting and retiring take a person's yes, and a retired lesson is not added back", () => {
  const repo = makeRepo(MIGRATION);
  const { id } = addLesson(repo, { check: "true" });
  expect(repo.ask(["lesson", "review"])).toMatchObject([{ id }]);
  expect(repo.ask(["lesson", "promote", id]).error.hint).toContain("--yes");
  for (const verb of ["promote", "retire", "purge"])
    expect(repo.ask(["lesson", verb, id, "--yes"], AGENT).error.code).toBe("needs_person");
  expect(addLesson(repo, {}, AGENT).error.code).toBe("needs_person");
  expect(repo.ask(["lesson", "promote", id, "--yes"])).toMatchObject({
    status: "proven",
    confidence: null,
    reason: "promoted by test",
  });
  repo.dojo(["context", "--write"]);
  expect(repo.ask(["lesson", "retire", id, "--yes", "--reason", "wrong"]).reason).toBe("retired by test: wrong");
  expect(addLesson(repo, { check: "true" }).error.message).toContain("was retired");
  repo.dojo(["context", "--write"]);
  expect(repo.sh("git status --porcelain; ls -A")).not.toContain(".hardknock");
});

test("a purge leaves no trace of the lesson in the store's files", () => {
  const repo = makeRepo(MIGRATION);
  const { id } = addLesson(repo, { insight: "Zanzibar needs care", prefer: "echo zanzibar; touch migrated" });
  const other = addLesson(repo);
  expect(repo.ask(["lesson", "purge", id, "--yes"])).toMatchObject({
    status: "retired",
    insight: "(purged)",
    prefer: null,
  });
  const home = join(repo.root, ".git/hardknock");
  for (const name of readdirSync(home).filter((each) => each.startsWith("store")))
    expect(readFileSync(join(home, name), "latin1")).not.toMatch(/zanzib/i);
  expect(repo.ask(["log"]).map((trial) => trial.id)).toEqual(other.trials);
  expect(repo.ask(["lesson", "search", "online"])).toMatchObject([{ id: other.id }]);
});

test.each([
  [{ scope: "../other" }, "bad_lesson"],
  [{ scope: "/etc/**" }, "bad_lesson"],
  [{ scope: ".git/hooks" }, "bad_lesson"],
  [{ insight: " " }, "bad_lesson"],
  [{ prefer: null }, "bad_lesson"],
  [{ prefer: "curl https://me:hunter2hunter2@localhost" }, "bad_lesson"],
  [{ from: "abc" }, "usage"],
  [{ sandbox: true, reset: "true" }, "usage"],
])("%j is refused, and nothing is stored", (flags, code) => {
  const repo = makeRepo(MIGRATION);
  expect(addLesson(repo, flags)).toMatchObject({ exit: 2, error: { code } });
  expect(storeOf(repo).prepare("SELECT (SELECT count(*) FROM records) + count(*) FROM trials").pluck().get()).toBe(0);
});

test("a command that the guard stops is never run", () => {
  const repo = makeRepo(MIGRATION);
  // The only program of that name on PATH leaves a mark and does nothing else.
  writeFiles(repo.outside, { "bin/terraform": '#!/bin/sh\ntouch "$OUTSIDE/ran"\n' });
  repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;
  expect(addLesson(repo, { avoid: "terraform destroy" }).error.code).toBe("needs_person");
  expect(readdirSync(repo.outside)).not.toContain("ran");
});

test("the guard reads a lesson's commands from its own folder, wherever it is verified", () => {
  const repo = makeRepo(MIGRATION);
  const flags = ["--no-sandbox", "--budget", "1ms"];
  const add = ["lesson", "add", "Keep it", "--avoid", "rm -f .git/none", "--prefer", "true", ...flags];
  expect(verify(repo, repo.at(join(repo.root, "db")).ask(add).id, flags).outcome).toBe("unproven");
});

test("doctor names a record that was altered in the store", () => {
  const repo = makeRepo(MIGRATION);
  const store = storeOf(repo);
  const id = plant(store);
  const records = () => repo.ask(["doctor"]).checks.find(({ name }) => name === "records");
  expect(records().status).toBe("ok");
  expect(() => store.exec("UPDATE records SET text = ''")).toThrow("immutable");
  store.exec("DROP TRIGGER records_no_update; UPDATE records SET text = replace(text, 'online', 'force')");
  expect(records()).toMatchObject({ status: "problem", detail: expect.stringContaining(id.slice(0, 12)) });
});
