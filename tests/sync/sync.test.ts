import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { syncLessons } from "../../src/app/sync.ts";
import { digest } from "../../src/core/digest.ts";
import { encodeRecord } from "../../src/lesson/encode-record.ts";
import { findLesson, record } from "../../src/lesson/record-index.ts";
import { contraryTo } from "../../src/lesson/status.ts";
import { lessonsWithStatus } from "../../src/store/lessons.ts";
import { recordsOf } from "../../src/store/records.ts";
import { pathOfRecord } from "../../src/sync/layout.ts";
import { LESSONS_REF } from "../../src/sync/remote.ts";
import { addLesson, claim, event, MIGRATION, plant, storeOf, team } from "../support/lessons.ts";
import { DOJO, fixedRepo, TEST, writeFiles } from "../support/repo.ts";

const sync = (repo, ...flags) => repo.ask(["sync", ...flags]);
const everythingOn = (remote) => remote.sh(`git log -p ${LESSONS_REF}`);
const idsIn = (store) => store.prepare("SELECT id FROM records ORDER BY id").pluck().all();

/** Changes the files on the remote's ref, as anyone who may push could. */
function tamper(remote, files) {
  const copy = remote.at(join(remote.outside, "tamper"));
  remote.sh(`git init -q ${copy.root}`);
  copy.sh(`git fetch -q ${remote.root} ${LESSONS_REF}; git checkout -q FETCH_HEAD`);
  copy.commit(files).sh(`git push -q ${remote.root} HEAD:${LESSONS_REF}`);
}

test("a lesson travels without its logs, reaches no agent until verified, and runs nothing before", () => {
  const {
    remote,
    clones: [author, mate],
  } = team(2);
  const { id } = addLesson(author, { prefer: 'touch "$OUTSIDE/ran" migrated' });
  addLesson(author, { insight: "Only a guess", check: "true" });
  author.sh('rm "$OUTSIDE/ran"');
  for (const hook of ["pre-push", "reference-transaction"])
    for (const clone of [author, mate]) clone.write({ [`.git/hooks/${hook}`]: '#!/bin/sh\ntouch "$OUTSIDE/ran"\n' });
  const untouched = (repo) =>
    repo.sh("git status --porcelain; git for-each-ref refs/heads refs/remotes refs/tags; ls .git");
  const before = untouched(author);

  expect(sync(author, "--dry-run")).toMatchObject({ sent: [{ id }], records: { length: 3 } });
  expect(remote.sh("git for-each-ref refs/hardknock")).toBe("");
  expect(sync(author).sent).toMatchObject([{ id }]);
  expect(untouched(author)).toBe(before);
  expect(everythingOn(remote)).not.toMatch(new RegExp(`LockError|nightly|guess|${author.outside}`, "i"));
  expect(sync(mate, "--dry-run").received).toHaveLength(1);
  expect(mate.ask(["lesson", "list"])).toEqual([]);
  expect(sync(mate)).toMatchObject({ received: [{ id, status: "imported" }], sent: [] });

  const agent = { env: { GEMINI_CLI: "1" } };
  expect([
    mate.ask(["context"]),
    mate.ask(["lesson", "list"], agent),
    mate.ask(["lesson", "search", "online"], agent),
  ]).toEqual([[], [], []]);
  expect(mate.ask(["lesson", "search", "LockError: tenant 9 is locked"])).toMatchObject([{ id }]);
  const unasked = mate.ask(["lesson", "verify", "--imported", "--no-sandbox"]);
  expect([unasked.error.code, unasked.stderr]).toEqual([
    "needs_person",
    expect.stringContaining('touch "$OUTSIDE/ran"'),
  ]);
  expect(existsSync(join(mate.outside, "ran"))).toBe(false);
  expect(mate.ask(["lesson", "verify", "--imported", "--no-sandbox", "--yes"])).toMatchObject([{ status: "proven" }]);

  mate.ask(["lesson", "retire", id, "--yes"]);
  sync(mate);
  expect(sync(author).received).toMatchObject([{ id, status: "retired" }]);
});

test("a fresh clone keeps the context that a teammate committed, before a sync and after", () => {
  const {
    clones: [author, mate],
  } = team(2, { ...MIGRATION, "AGENTS.md": "# Ours\n" });
  plant(storeOf(author));
  author.dojo(["context", "--write"]);
  author.commit().sh("git push -q");
  sync(author);
  mate.sh("git pull -q");
  expect(mate.read("AGENTS.md")).toContain("Migrate online");
  expect(mate.dojo(["context", "--check"]).status).toBe(0);
  sync(mate);
  expect(mate.dojo(["context", "--check"]).status).toBe(0);
});

test("altered, oversized and unknown records are set aside by name, and an altered one is mended", () => {
  const {
    remote,
    clones: [author, mate],
  } = team(2);
  const [good, altered] = ["Good", "Altered"].map((insight) => plant(storeOf(author), { insight }));
  sync(author);
  const texts = {
    oversized: encodeRecord(claim({ insight: "x".repeat(300_000) })).text,
    format: encodeRecord(claim()).text.replace('"format":1', '"format":2'),
    kind: encodeRecord({ kind: "rumour", lesson: good }).text,
    "not a path inside": encodeRecord(claim({ scope: ["../../**"] })).text,
  };
  const bad = Object.entries(texts).map(([reason, text]) => [pathOfRecord(digest(text)), text, reason]);
  bad.push(
    [pathOfRecord(altered), encodeRecord(claim({ prefer: "other" })).text, "altered"],
    ["README", "", "not a record"],
  );
  tamper(remote, Object.fromEntries(bad));

  const { received, setAside } = sync(mate);
  expect(received).toMatchObject([{ id: good }]);
  expect(Object.fromEntries(setAside.map(({ name, reason }) => [name, reason]))).toEqual(
    Object.fromEntries(bad.map(([path, , reason]) => [path, expect.stringContaining(reason)])),
  );
  expect(sync(author).sent).toMatchObject([{ id: altered }]);
  expect(sync(mate)).toMatchObject({ received: [{ id: altered }], setAside: { length: 5 } });
});

test("only the repository's own remote is pushed to unasked, and a stranger's lessons are not passed on", () => {
  const {
    remote,
    clones: [own],
  } = team(1);
  const {
    remote: foreign,
    clones: [stranger],
  } = team(1);
  plant(storeOf(stranger), { insight: "Theirs" });
  sync(stranger);
  const id = plant(storeOf(own), { insight: "Ours" });
  expect(sync(own, foreign.root)).toMatchObject({ received: [{ insight: "Theirs" }], sent: [], unsent: [{ id }] });
  expect(everythingOn(foreign)).not.toContain("Ours");
  expect(sync(own, "../remote.git").sent).toMatchObject([{ id }]);
  expect(everythingOn(remote)).not.toContain("Theirs");
  expect(sync(own, `file://${foreign.root}`, "--push").sent).toMatchObject([{ id }]);

  remote.sh(`git update-ref -d ${LESSONS_REF}`);
  expect(sync(own).sent).toMatchObject([{ id }]);
  expect(sync(own, "orign").error.hint).toContain("origin");
  expect(sync(own, "ext::sh -c touch% ran").error.code).toBe("sync_failed");
  writeFiles(remote.root, { "hooks/pre-receive": "#!/bin/sh\nexit 1\n" });
  plant(storeOf(own), { insight: "Later" });
  expect(sync(own).error.message).toContain("pre-receive hook declined");
});

test("absolute paths and unattached diffs stay here", () => {
  const {
    remote,
    clones: [author],
  } = team(1, { ...MIGRATION, "value.txt": "bad\n", "test.sh": "grep -q good value.txt\n" });
  const id = plant(storeOf(author), { prefer: "sh /home/someone/migrate.sh" });
  plant(storeOf(author), { prefer: "curl localhost/home/page /api/users 2>/dev/null" });
  const trial = author.write({ "value.txt": "good and private\n" }).trial(TEST, ["--lesson", "Be good"]);
  expect(sync(author)).toMatchObject({
    sent: { length: 2 },
    heldBack: [{ id, reason: expect.stringContaining("/home/someone") }],
  });
  expect(everythingOn(remote)).not.toMatch(/someone|private/);
  author.ask(["lesson", "add", "Be good", "--from", trial.id, "--attach-diff"]);
  sync(author);

  const other = fixedRepo().write({ "value.txt": "bad\n" });
  sync(other, remote.root);
  expect(other.ask(["lesson", "verify", trial.lesson.id, "--yes", "--no-sandbox"]).status).toBe("proven");
});

test("clones that sync at the same moment all get through", async () => {
  const { clones } = team(5);
  const stores = clones.map(storeOf);
  for (const [n, store] of stores.entries()) plant(store, { insight: `Lesson ${n}` });
  const exits = clones.map(({ root, env }) =>
    once(spawn(process.execPath, [DOJO, "sync"], { cwd: root, env }), "exit"),
  );
  expect((await Promise.all(exits)).map(([code]) => code)).toEqual([0, 0, 0, 0, 0]);
  sync(clones[0]);
  expect(idsIn(stores[0])).toHaveLength(15);
});

test("clones that add, refute, retire and sync in any order end with the same records", async () => {
  const step = fc.tuple(fc.nat(2), fc.constantFrom("add", "add", "refuted", "retirement", "sync", "sync"), fc.nat(2));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 24 }), async (steps) => {
      const { clones } = team(3);
      const stores = clones.map(storeOf);
      const [made, retired] = [new Set(), new Set()];
      const settle = [0, 1, 2, 0, 1].map((n) => [n, "sync"]);
      for (const [n, action, choice] of [...steps, ...settle]) {
        const store = stores[n];
        const wasRetired = lessonsWithStatus(store, ["retired"]);
        const { id } = encodeRecord(claim({ insight: `Lesson ${choice}` }));
        const known = recordsOf(store, id);
        if (action === "sync") await syncLessons({ cwd: clones[n].root, dryRun: false, sign: false });
        else if (action === "add")
          plant(store, { insight: `Lesson ${choice}` }, { supersedes: contraryTo("proven", known) });
        else if (known.length > 0) {
          const supersedes = contraryTo(action, known);
          record(store, [
            action === "refuted"
              ? event("evidence", id, { outcome: action, supersedes })
              : event(action, id, { supersedes }),
          ]);
          if (action === "retirement") retired.add(id);
        }
        for (const each of idsIn(store)) made.add(each);
        for (const { lesson } of wasRetired) expect(findLesson(store, lesson.id).lesson.status).toBe("retired");
      }
      for (const store of stores) {
        expect(idsIn(store)).toEqual([...made].sort());
        expect(new Set(lessonsWithStatus(store, ["retired"]).map(({ lesson }) => lesson.id))).toEqual(retired);
      }
    }),
    { seed: 4, numRuns: 8 },
  );
});
