import fc from "fast-check";
import { expect, test } from "vitest";
import { lessonsInScope, searchLessons } from "../../src/lesson/retrieval.ts";
import { matchesFile } from "../../src/lesson/scope.ts";
import { signatureOf } from "../../src/lesson/signature.ts";
import { openStore } from "../../src/store/open.ts";
import { plant } from "../support/lessons.ts";

const GLOBS = [
  "**",
  "src/**",
  "src/db/**",
  "src/db/pool.ts",
  "**/*.sql",
  "src/*.ts",
  "app/(shop)/[id]/**",
  "{lib,src}/api/**",
  "**/db/**",
];

function storeWith(globs) {
  const store = openStore(":memory:");
  for (const glob of globs) plant(store, { insight: glob, scope: [glob] });
  return (path, isFolder = false) =>
    [...lessonsInScope(store, [{ path, isFolder }])].map(({ lesson }) => lesson.insight);
}

test("a path gets the lessons in scope, the narrowest first", () => {
  const inScope = storeWith(GLOBS);
  expect(inScope("src/db/pool.ts")).toEqual(["src/db/**", "src/db/pool.ts", "src/**", "**", "**/db/**"]);
  expect(inScope("src/dbx/.a.sql")).toEqual(["src/**", "**", "**/*.sql"]);
  expect(inScope("app/(shop)/[id]/page.tsx")).toEqual(["app/(shop)/[id]/**", "**"]);
  expect(inScope("lib", true)).toEqual(["**", "**/*.sql", "{lib,src}/api/**", "**/db/**"]);
  expect(inScope("src/ui", true)).toEqual(["src/**", "**", "**/*.sql", "**/db/**"]);
  expect(inScope("", true)).toHaveLength(GLOBS.length);
});

test("the index finds just what the globs match, and a folder has all of its files' lessons", () => {
  const path = (parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((each) => each.join("/"));
  const globs = fc.uniqueArray(path(["a", "b", "*", "**", "a*", "?", "{a,b}", "{a/b,ab}", "*.x"]), { maxLength: 12 });
  fc.assert(
    fc.property(globs, path(["a", "b", "ab", "a.x"]), (scopes, file) => {
      const inScope = storeWith(scopes);
      const matching = scopes.filter((glob) => matchesFile(glob, file));
      expect(inScope(file).sort()).toEqual(matching.sort());
      if (file.includes("/")) expect(inScope(file.split("/")[0], true)).toEqual(expect.arrayContaining(matching));
    }),
    { seed: 4, numRuns: 150 },
  );
});

test("search goes by words, commands and failures, and takes any text", () => {
  const store = openStore(":memory:");
  plant(
    store,
    { insight: "Migrations need the online flag" },
    { signature: signatureOf(["Error: lock on tenant 7 is held"]) },
  );
  plant(store, { insight: "Pin the zone", avoid: "npm test", prefer: "TZ=UTC npm test", check: null });
  const found = (text) =>
    searchLessons(store, text, { limit: 10, provenOnly: false }).map(({ lesson }) => lesson.insight.split(" ")[0]);
  expect(found("migration")).toEqual(["Migrations"]);
  expect(found("TZ=UTC")).toEqual(["Pin"]);
  expect(found("tenant lock")).toEqual(["Migrations"]);
  expect(found("> npm test\nError: lock on tenant 1234 is held\n  at run (/a/b.js:1)")).toEqual(["Migrations"]);
  expect(found("Error: disk quota exceeded while writing snapshot")).toEqual([]);
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => Array.isArray(found(`NEAR(${text}`))),
    { seed: 4 },
  );
});
