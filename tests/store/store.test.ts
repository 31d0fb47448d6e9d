import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MIGRATIONS, migrate } from "../../src/store/migrations.ts";
import { copyInMemory, openStore } from "../../src/store/open.ts";
import { findTrial, namedOrLatestTrial, startTrial } from "../../src/store/trials.ts";
import { storeOf } from "../support/lessons.ts";
import { fixedRepo, TEST } from "../support/repo.ts";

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
