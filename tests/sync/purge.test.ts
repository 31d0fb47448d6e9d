import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { encodeRecord } from "../../src/lesson/encode-record.ts";
import { eraseLesson } from "../../src/lesson/purge.ts";
import { record } from "../../src/lesson/record-index.ts";
import { openStore } from "../../src/store/open.ts";
import { addStep, stepsOf } from "../../src/store/solves.ts";
import { pathOfRecord } from "../../src/sync/layout.ts";
import { LESSONS_REF } from "../../src/sync/remote.ts";
import { claim, event, MIGRATION, plant, storeOf, team } from "../support/lessons.ts";
import { DOJO, writeFiles } from "../support/repo.ts";

const SECRET = { insight: "Zanzibar" };
const sync = (repo, ...flags) => repo.ask(["sync", ...flags]);
const purge = (repo, id) => repo.ask(["lesson", "purge", id, "--yes"]);
const historyOn = (remote) => remote.sh(`git log -p ${LESSONS_REF}`);
const insightsIn = (repo) =>
  repo
    .ask(["lesson", "list"])
    .map(({ insight }) => insight)
    .sort();

/** The files that hold the secret, and "objects" if a Git object does. */
function copiesIn(repo) {
  return repo.sh(`grep -rlai zanzibar . || true
    if git cat-file --batch-all-objects --batch | grep -qa Zanzibar; then echo objects; fi`);
}

function teamWithSecret(size, files = MIGRATION) {
  const { remote, clones } = team(size, files);
  const id = plant(storeOf(clones[0]), SECRET);
  plant(storeOf(clones[0]), { insight: "Kept" });
  sync(clones[0]);
  return { remote, clones, id };
}

test("a purge leaves the remote's history, and each clone's store, objects and context files", () => {
  const { remote, clones, id } = teamWithSecret(2, { ...MIGRATION, "AGENTS.md": "# Ours\n" });
  const [author, mate] = clones;
  mate.sh("git config core.logAllRefUpdates always");
  sync(mate);
  mate.ask(["lesson", "promote", id, "--yes"]);
  sync(mate);
  for (const clone of clones) clone.dojo(["context", "--write"]);
  const abandoned = mate.sh("git gc -q; git multi-pack-index write; echo work | git hash-object -w --stdin");
  expect(copiesIn(mate)).toMatch(/AGENTS\.md[\s\S]*objects/);

  expect(purge(author, id)).toMatchObject({ wasShared: true, contextFiles: expect.arrayContaining(["AGENTS.md"]) });
  expect(copiesIn(author)).toBe("");
  expect(sync(author, "--dry-run").purges).toMatchObject({ removed: [], remaining: [id] });
  expect(sync(author).purges).toMatchObject({ removed: [id], remaining: [] });
  expect(historyOn(remote)).not.toContain("Zanzibar");
  expect(sync(mate)).toMatchObject({ received: [{ id, insight: "(purged)" }], sent: [], setAside: [] });
  // A clone from a path copies the remote's unreachable objects too.
  remote.sh("git clone -q . ../newcomer");
  const newcomer = author.at(join(author.outside, "newcomer"));
  sync(newcomer);
  for (const clone of [author, mate, newcomer]) {
    expect([copiesIn(clone), insightsIn(clone)]).toEqual(["", ["(purged)", "Kept"]]);
    clone.sh("git fsck --no-dangling; git gc -q");
  }
  expect(mate.sh(`git cat-file blob ${abandoned}`)).toBe("work");
  expect(mate.read("AGENTS.md")).toContain("# Ours");
  expect(mate.ask(["lesson", "promote", id, "--yes"]).error.message).toContain("was purged");
});

test("a purged lesson that is pushed back, as history or as a record, is taken out again", () => {
  const { remote, clones, id } = teamWithSecret(2);
  const [author, mate] = clones;
  const old = remote.sh(`git rev-parse ${LESSONS_REF}`);
  purge(author, id);
  plant(storeOf(author), { insight: "Later" });
  sync(author);
  sync(mate);

  remote.sh(`git update-ref ${LESSONS_REF} ${old}`);
  expect(sync(mate).purges.removed).toEqual([id]);
  expect(historyOn(remote)).not.toContain("Zanzibar");
  const copy = author.at(join(author.outside, "copy"));
  remote.sh("git init -q ../copy");
  copy.sh(`git fetch -q ${remote.root} ${LESSONS_REF}; git checkout -q FETCH_HEAD`);
  copy
    .commit({ [pathOfRecord(id)]: encodeRecord(claim(SECRET)).text })
    .sh(`git push -q ${remote.root} HEAD:${LESSONS_REF}`);
  expect(sync(author).purges.removed).toEqual([id]);
  expect(historyOn(remote)).toContain("Later");
  expect(historyOn(remote)).not.toContain("Zanzibar");
  const tip = remote.sh(`git rev-parse ${LESSONS_REF}`);
  for (const clone of clones) expect([sync(clone).sent, copiesIn(clone)]).toEqual([[], ""]);
  expect(remote.sh(`git rev-parse ${LESSONS_REF}`)).toBe(tip);
});

test("a lesson that is pushed just before the rewrite is not lost", () => {
  const { remote, clones, id } = teamWithSecret(2);
  const [author, mate] = clones;
  plant(storeOf(mate), { insight: "Meanwhile" });
  // The author's second push is the rewrite. The mate's own rewrite is refused, so that only its lesson gets in.
  writeFiles(remote.root, { "hooks/update": '#!/bin/sh\n[ -z "$MATE" ] || git merge-base --is-ancestor $2 $3\n' });
  writeFiles(author.outside, {
    receive: `#!/bin/sh
      echo >>"$OUTSIDE/pushes"
      [ $(wc -l <"$OUTSIDE/pushes") != 2 ] || (cd "${mate.root}"; MATE=1 "${process.execPath}" "${DOJO}" sync) >/dev/null </dev/null
      exec git receive-pack "$@"`,
  });
  author.sh('git config remote.origin.receivepack "$OUTSIDE/receive"');
  purge(author, id);
  expect(sync(author)).toMatchObject({
    received: [{ insight: "Meanwhile" }],
    sent: [{ id }],
    purges: { removed: [id] },
  });
  expect(readFileSync(join(author.outside, "pushes"), "utf8")).toHaveLength(3);
  expect(historyOn(remote)).toContain("Meanwhile");
  expect(historyOn(remote)).not.toContain("Zanzibar");
});

test("a remote that refuses the rewrite fails the purge's sync, yet clones erase the lesson and sync on", () => {
  const { remote, clones, id } = teamWithSecret(2);
  const [author, mate] = clones;
  sync(mate);
  writeFiles(remote.root, { "hooks/update": "#!/bin/sh\ngit merge-base --is-ancestor $2 $3\n" });
  purge(author, id);
  expect(sync(author)).toMatchObject({
    exit: 2,
    error: { message: expect.stringMatching(/still in the history on origin.*hook declined/) },
  });
  plant(storeOf(mate), { insight: "Later" });
  expect(mate.dojo(["sync"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/Later[\s\S]*still holds/) });
  expect(clones.map(copiesIn)).toEqual(["", ""]);

  writeFiles(remote.root, { "hooks/update": null });
  expect(sync(author).purges.removed).toEqual([id]);
  expect(historyOn(remote)).not.toContain("Zanzibar");
});

test("another project's remote can purge only what came from it alone", () => {
  const { remote, clones, id } = teamWithSecret(1);
  const [own] = clones;
  const {
    remote: foreign,
    clones: [stranger],
  } = team(1);
  const theirs = plant(storeOf(stranger), { insight: "Theirs" });
  plant(storeOf(stranger), SECRET);
  sync(stranger);
  sync(own, foreign.root);
  for (const lesson of [id, theirs]) record(storeOf(stranger), [event("retirement", lesson, { purged: true })]);
  for (const lesson of [id, theirs]) eraseLesson(storeOf(stranger), lesson);
  sync(stranger);

  sync(own, foreign.root);
  expect(insightsIn(own)).toEqual(["(purged)", "Kept", "Zanzibar"]);
  expect(sync(own).sent).toEqual([]);
  expect(historyOn(remote)).toContain("Zanzibar");
});

test("a purge takes the lesson's words out of a solve's trace, which stays immutable", () => {
  const store = openStore(":memory:");
  const id = plant(store, SECRET);
  store.exec("INSERT INTO solves VALUES (NULL, 'abc', '', '', '{}', NULL)");
  addStep(store, "abc", { type: "prompt", text: `Fix it. LESSON: Zanzibar (${id.slice(0, 12)})` });
  eraseLesson(store, id);
  expect(stepsOf(store, "abc")).toEqual([{ type: "prompt", text: `Fix it. LESSON: (purged) (${id.slice(0, 12)})` }]);
  expect(() => store.exec("UPDATE steps SET step = ''")).toThrow("immutable");
});
