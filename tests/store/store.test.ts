import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { MIGRATIONS, migrate } from "../../src/store/migrations.ts";
import { copyInMemory, openStore } from "../../src/store/open.ts";
import { findTrial, namedOrLatestTrial, startTrial } from "../../src/store/trials.ts";
import { addLesson, MIGRATION, storeOf } from "../support/lessons.ts";
import { fixedRepo, makeRepo, TEST } from "../support/repo.ts";

function storeWithTrial() {
  const repo = fixedRepo();
  repo.trial(TEST);
  return openStore(join(repo.root, ".git/hardknock/store.db"));
}

test("the store is in WAL mode, and its evidence cannot be changed", () => {
  const store = storeWithTrial();
  expect(store.pragma("journal_mode", { simple: true })).toBe("wal");
  for (const table of ["trials", "results", "runs", "pairs"]) {
    expect(() => store.exec(`DELETE FROM ${table}`)).toThrow("immutable");
    expect(() => store.exec(`UPDATE ${table} SET rowid = rowid`)).toThrow("immutable");
  }
});

test("a migration keeps the data, a failed one changes nothing, and a newer store is refused", () => {
  const store = storeWithTrial();
  const added = "CREATE TABLE added (a)";
  expect(() => migrate(store, [...MIGRATIONS, `${added}; nonsense`])).toThrow("syntax");
  migrate(store, [...MIGRATIONS, added]);
  expect(namedOrLatestTrial(store, undefined, { id: "main", isOnly: true }).result.verdict).toBe("improved");
  expect(() => openStore(store.name)).toThrow("newer Dojo");
});

test("a trial reaches the store's own file though another process has it open", () => {
  const repo = fixedRepo();
  const { name } = storeOf(repo);
  const { id } = repo.trial("true");
  expect(findTrial(copyInMemory(readFileSync(name)), id).result.verdict).toBe("unchanged");
});

test("the start of an id must be unique", () => {
  const store = openStore(":memory:");
  for (const id of ["abc1", "abd2"])
    startTrial(store, { id, startedAt: "", firstPair: 0, question: {}, environments: {} }, { id: "main" });
  expect(findTrial(store, "abd").id).toBe("abd2");
  expect(() => findTrial(store, "ab")).toThrow("fits several trials, such as abc1, abd2");
});

test.each(readdirSync("tests/store/released"))("the released store %s opens whole, and takes lessons", (name) => {
  const repo = makeRepo(MIGRATION);
  mkdirSync(join(repo.root, ".git/hardknock"));
  const old = new Database(join(repo.root, ".git/hardknock/store.db"));
  old.exec(readFileSync(join("tests/store/released", name), "utf8"));
  const tables = old.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  const contents = (db) => tables.map((table) => db.prepare(`SELECT * FROM ${table}`).all());
  const before = contents(old);
  old.close();

  const { verdict, runs } = repo.json(["show", "--logs"]);
  expect([verdict, runs.length, runs[0].log]).toEqual(["improved", 12, "checking\n"]);
  expect(contents(openStore(old.name))).toEqual(before);
  expect(addLesson(repo).status).toBe("proven");
});
