import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { LESSONS_REF } from "../../src/sync/remote.ts";
import { addLesson, MIGRATION, team } from "../support/lessons.ts";
import { makeRepo } from "../support/repo.ts";

// N.sql is a dump of a store of version N, and N.fast-export is the ref that the same release synced it to.
const RELEASED = resolve("tests/store/released");
const PROVEN_ON = {
  "migrate.sh": '[ "$1" = --online ] || { echo "LockError: tenant is locked" >&2; exit 1; }\ntouch migrated\n',
  "test.sh": "echo checking\ngrep -q good value.txt\n",
  "value.txt": "bad\n",
};
const SHARED = {
  "Migrate online": "proven",
  "Recover from a stale lock": "proven",
  "make the test pass": "proven",
  "Be good": "proven",
  "Make the stamp": "imported",
  "Skip the checks": "refuted",
  "Touch the marker": "retired",
  "(purged)": "retired",
};

const statusesIn = (repo) =>
  Object.fromEntries(repo.ask(["lesson", "list"]).map(({ insight, status }) => [insight, status]));

function restoreStore(repo, name) {
  mkdirSync(join(repo.root, ".git/hardknock"));
  const path = join(repo.root, ".git/hardknock/store.db");
  // A dump declares a search index by writing to the schema.
  new Database(path)
    .unsafeMode()
    .exec(readFileSync(join(RELEASED, name), "utf8"))
    .close();
  return path;
}

function teamOnReleasedRef(size) {
  const { remote, clones } = team(size);
  remote.sh(`git fast-import --quiet <"${RELEASED}/5.fast-export"`);
  return { remote, clones };
}

test.each(readdirSync(RELEASED).filter((name) => name.endsWith(".sql")))(
  "the released store %s opens whole, and takes lessons",
  (name) => {
    const repo = makeRepo(MIGRATION);
    const old = new Database(restoreStore(repo, name));
    const tables = old.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    const contents = (db) => tables.map((table) => db.prepare(`SELECT * FROM ${table}`).all());
    const before = contents(old);
    old.close();

    const { verdict, runs } = repo.json(["show", "--logs"]);
    expect([verdict, runs.length > 0, runs[0].log]).toEqual(["improved", true, "checking\n"]);
    expect(contents(openStore(old.name))).toEqual(before);
    expect(addLesson(repo, { insight: "Added since" }).status).toBe("proven");
  },
);

test("the lessons, reflexes, solve and job of a version 5 store are all still shown", () => {
  const repo = makeRepo(PROVEN_ON);
  restoreStore(repo, "5.sql");
  expect(statusesIn(repo)).toEqual({ ...SHARED, "Only a guess": "candidate" });
  expect(repo.ask(["lesson", "search", "LockError: tenant is locked"])[0].insight).toBe("Migrate online");
  expect(repo.dojo(["reflex", "list"]).stdout).toMatch(/armed +sh migrate\.sh .*fired 1 time/);
  const [solve] = repo.ask(["log", "--solves"]);
  expect(repo.ask(["show", solve.id])).toMatchObject({ solved: true, task: "make the test pass" });
  expect(repo.ask(["wait"]).verdict).toBe("improved");
});

test("released sync records are imported whole, and a released purge is carried out", () => {
  const {
    remote,
    clones: [newcomer, author],
  } = teamOnReleasedRef(2);
  const tipOf = () => remote.sh(`git rev-parse ${LESSONS_REF}^{tree}`);
  const records = tipOf();
  expect(newcomer.ask(["sync", "--no-push"])).toMatchObject({ setAside: [], purges: { remaining: { length: 1 } } });
  const untrusted = Object.entries(SHARED).map(([name, status]) => [name, status.replace("proven", "imported")]);
  expect(statusesIn(newcomer)).toEqual(Object.fromEntries(untrusted));

  restoreStore(author, "5.sql");
  expect(author.ask(["sync"])).toMatchObject({ received: [], sent: [], setAside: [] });
  expect(tipOf()).toBe(records);
  expect(remote.sh(`git log -p ${LESSONS_REF}`)).not.toContain("Zanzibar");
});
