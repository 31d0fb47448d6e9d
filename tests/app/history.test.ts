import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fixedRepo, TEST } from "../support/repo.ts";

test("log lists trials newest first, and show takes the start of an id or none", () => {
  const repo = fixedRepo();
  expect(repo.dojo(["log"]).stdout).toContain("No trial yet");
  const [first, second] = [repo.trial(TEST), repo.trial("true")];
  expect(repo.json(["log"]).map(({ id }) => id)).toEqual([second.id, first.id]);
  expect(repo.dojo(["log", "-n", "1"]).stdout).toMatch(
    new RegExp(`^${second.id.slice(0, 8)} .* unchanged +HEAD \\(\\w+\\) -> working tree +true\n$`),
  );
  expect(repo.json(["show", first.id.slice(0, 6).toUpperCase()])).toEqual(first);
  expect(repo.json(["show"]).id).toBe(second.id);
  expect(repo.json(["show", "zz"])).toMatchObject({ status: 2, error: { code: "unknown_trial" } });
});

test("show --diff prints a patch that Git applies, and --logs each run's output", () => {
  const repo = fixedRepo({ "dos.txt": "a\r\n" }).write({ "dos.txt": "b\r\n", "new.bin": Buffer.from([0, 1]) });
  const { candidate } = repo.trial(`cat value.txt; ${TEST}`);
  repo.write({ "../shown.patch": repo.dojo(["show", "--diff"]).stdout });
  expect(repo.sh("git apply --cached ../shown.patch 2>/dev/null; git write-tree")).toBe(candidate.tree);
  const { stdout } = repo.dojo(["show", "--logs"]);
  expect(stdout).toMatch(/== pair 1, old source, old tests: exit 1, .*\nbad\n/);
  expect(stdout.match(/^== pair/gm)).toHaveLength(12);
  const logs = repo.json(["show", "--logs"]).runs.map(({ log }) => log);
  expect(repo.json(["gc", "--logs-older-than", "1d"]).logs).toBe(0);
  expect(repo.json(["gc", "--logs-older-than", "0s"]).logs).toBe(new Set(logs).size);
  expect(repo.dojo(["show", "--logs"]).stdout).toContain("dropped by dojo gc");
});

test("replay runs the same trees with the same seeds, names the drift, and adds no evidence", () => {
  const repo = fixedRepo({ ".hardknock/config.toml": 'variables = ["MODE"]\n' });
  const original = repo.trial(TEST);
  const runsOf = (id) => repo.json(["show", id, "--logs"]).runs.map(({ pairSeed, cell }) => [pairSeed, cell]);
  repo.write({ "value.txt": "moved on\n" });
  const replay = repo.json(["replay", original.id]);
  expect(replay).toMatchObject({
    verdict: "improved",
    pairs: 6,
    cells: original.cells,
    replay: { of: original.id, drift: [] },
  });
  expect(runsOf(replay.id)).toEqual(runsOf(original.id));
  expect(repo.dojo(["replay", original.id], { env: { MODE: "fast" } }).stdout).toMatch(
    /drift +MODE unset -> [0-9a-f]{12}/,
  );
  expect(repo.write({ "value.txt": "good\n" }).trial(TEST).notices[0].message).toContain("6 earlier pairs");
});

test("replay says so when Git has pruned the baseline", () => {
  const repo = fixedRepo();
  repo.trial(TEST);
  repo.sh("git commit -qa --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now");
  expect(repo.json(["replay"])).toMatchObject({ status: 2, error: { code: "objects_missing" } });
});

test("a fingerprint holds no absolute path, so clones agree", () => {
  const repo = fixedRepo({ "package.json": {}, ".gitignore": "node_modules\n" }).write({ "node_modules/dep/a": "" });
  repo.sh("cp -R . ../clone");
  const [here, there] = [repo, repo.at(join(repo.outside, "clone"))].map(
    (each) => each.trial(`/bin/sh ${each.root}/test.sh`).candidate,
  );
  expect(here.fingerprint).toBe(there.fingerprint);
  expect(here.environment.toolchain.facts).toEqual({ node: process.versions.node });
  expect(JSON.stringify(here.environment)).not.toContain(repo.outside);
});

test("secrets reach neither the output nor the store", () => {
  const secrets = ["env-secret-value", "dotenv-secret-value", `ghp_${"a1B2".repeat(9)}`, "typed-secret-value"];
  const script = `echo "$MY_API_TOKEN"; cut -d= -f2 .env; echo ghp_""${secrets[2].slice(4)}; grep -q good value.txt\n`;
  const repo = fixedRepo({ "test.sh": script }).write({
    ".env": `DB_PASSWORD=${secrets[1]}\n`,
    "leak.txt": `${secrets[0]}\n`,
  });
  repo.env.MY_API_TOKEN = secrets[0];
  const trial = repo.dojo(["trial", "--", `OTHER_TOKEN=${secrets[3]} ${TEST}`]);
  const printed = [
    trial,
    ...[["log"], ["show", "--logs", "--diff"], ["show", "--json", "--logs"]].map((args) => repo.dojo(args)),
  ];
  const home = join(repo.root, ".git/hardknock");
  const stored = readdirSync(home)
    .filter((name) => name.startsWith("store"))
    .map((name) => readFileSync(join(home, name), "latin1"));
  const everything = [...printed.flatMap(({ stdout, stderr }) => [stdout, stderr]), ...stored].join("\n");
  expect(trial.stdout).toContain("| [redacted]\n  | [redacted]\n  | [redacted]\n");
  for (const secret of secrets) expect(everything).not.toContain(secret);
  expect(repo.json(["replay"]).error.hint).toContain("-- COMMAND");
  expect(repo.json(["replay", "--", TEST]).verdict).toBe("improved");
});
