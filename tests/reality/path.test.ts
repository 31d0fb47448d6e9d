import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compilesInDaemon, dependsOnDaemon, namesDaemon } from "../../src/reality/daemons.ts";
import { siblingsInSandbox } from "../../src/reality/sandbox/siblings.ts";
import { findSiblings } from "../../src/reality/siblings.ts";
import { fixedRepo, hasMounts, scratchFolder, TIERS, writeFiles } from "../support/repo.ts";

describe("siblings", () => {
  test.each([
    ["package.json", '{"dependencies": {"a": "file:../lib"}, "scripts": {"test": "cat ../other"}}'],
    ["web/package.json", '{"dependencies": {"a": "link:../../lib", "b": "file:../inside"}}'],
    ["Cargo.toml", '[dependencies]\na = { path = "../lib" } # path = "../other"'],
    ["go.mod", "replace example.com/a => ../lib"],
    ["go.work", 'use (\n\t.\n\t"../lib"\n)'],
    ["pyproject.toml", '[tool.uv.sources]\na = { path = "../lib", editable = true }'],
    ["requirements-dev.txt", "-e ../lib[test]"],
    ["tsconfig.json", '{ // a comment\n "references": [{"path": "../lib"}], "rootDir": "../"}'],
    ["pnpm-workspace.yaml", "packages:\n  - ../lib/*"],
  ])("%s names one", async (path, text) => {
    const top = scratchFolder();
    writeFiles(top, { "app/inside/a": "", "lib/a": "", "other/a": "" });
    expect(await findSiblings(join(top, "app"), [[path, text]], [])).toEqual([join(top, "lib")]);
  });

  test("links and the siblings' own manifests lead to more", async () => {
    const top = scratchFolder();
    writeFiles(top, { "lib/Cargo.toml": 'a = { path = "../base" }', "base/a": "" });
    mkdirSync(join(top, "app"));
    symlinkSync("../lib", join(top, "app/link"));
    const found = await findSiblings(join(top, "app"), [], [join(top, "app/link")]);
    expect(found).toEqual([join(top, "lib"), join(top, "base")]);
  });

  test("the sandbox shows only packages, without their secrets", () => {
    const top = scratchFolder();
    writeFiles(top, { "lib/package.json": "{}", "lib/api/.env": "", "notes/a": "", "key.json": "" });
    const named = ["lib", "notes", "key.json"].map((name) => join(top, name));
    expect(siblingsInSandbox(join(top, "app"), named)).toEqual({
      shown: [join(top, "lib")],
      hidden: [join(top, "lib/api/.env")],
    });
  });
});

test("a daemon's client is known by its name, and not by a word that holds it", () => {
  expect(["docker compose run app", "./gradlew test", "npx nx test"].filter(namesDaemon)).toHaveLength(3);
  expect(["pytest tests/docker/a.py", "node docker.js", "onnx"].filter(namesDaemon)).toEqual([]);
  expect(compilesInDaemon({ RUSTC_WRAPPER: "/usr/bin/sccache" })).toBe(true);
  expect(dependsOnDaemon('{"devDependencies": {"@testcontainers/redis": "1"}}')).toBe(true);
});

test.each(TIERS)("a run has the checkout's name and siblings, and no dot folder, %s", (tier) => {
  const repo = fixedRepo({ "package.json": { dependencies: { lib: "file:../lib" } } }, { tier });
  writeFiles(repo.outside, { "lib/a": "" });
  const { grid } = repo.trial('pwd -P >"$OUTSIDE/seen" && test -e ../lib/a');
  expect(grid["old/old"].passed).toBe(1);
  const seen = repo.sh('cat "$OUTSIDE/seen"');
  expect(seen).toMatch(tier === "mounted" ? repo.root : /^[^.]*\/project$/);
  repo.dojo(["gc"]);
  expect([existsSync(seen), existsSync(join(repo.outside, "lib/a"))]).toEqual([tier === "mounted", true]);
});

test.runIf(hasMounts)("a daemon's client that a test starts is never handed the checkout's path", () => {
  const repo = fixedRepo({ "check.js": 'require("child_process").execSync("docker")' });
  writeFiles(repo.outside, { "bin/docker": '#!/bin/sh\npwd >>"$OUTSIDE/handed"\n' });
  const env = { PATH: `${repo.outside}/bin:${repo.env.PATH}` };
  expect(repo.trial("node check.js", [], { env })).toMatchObject({ verdict: "unchanged", isolation: "mounted" });
  expect(repo.sh('cat "$OUTSIDE/handed"')).not.toContain(repo.root);
});
