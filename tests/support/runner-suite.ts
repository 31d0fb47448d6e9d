import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { RUNNERS } from "../../src/runners/index.ts";
import { pairsOfTrial } from "../../src/store/evidence.ts";
import { storeOf } from "./lessons.ts";
import * as projects from "./projects.ts";
import { ADDS, ADDS_ZERO, check } from "./projects.ts";
import { makeRepo, PROJECT, writeFiles } from "./repo.ts";

const NO_PASS = /^(?:review|regressed|failing)$/;
const FIRST_PAIR = ["--budget", "0s"];

const names = (tests) => tests.map(({ name }) => name.replace(/^(?:test_|Test_|tests::)/, "")).sort();

/** Whether a live test hands one of the runner's projects to `describeRunner`. */
export function hasContractTest(runner) {
  const folder = join(PROJECT, "tests/live");
  const texts = readdirSync(folder)
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => readFileSync(join(folder, name), "utf8"));
  const described = [...texts.join("\n").matchAll(/^describeRunner\((\w+)/gm)].map(([, name]) => name);
  return Object.entries(projects).some(([name, project]) => project.runner === runner.name && described.includes(name));
}

/** What must hold on every runner, with the project's usual command. `install` readies a repository for it. */
export function describeRunner(project, install = () => {}) {
  const { narrowsByFile } = RUNNERS.find(({ name }) => name === project.runner);
  const version =
    project.version ??
    ((body, checks, options) => ({ ...project.source(body, options), ...project.tests("add", checks) }));
  const repoWith = (body, checks, options = {}) => {
    const repo = makeRepo({
      ...project.base,
      ...version(body, checks, options),
      ...project.tests("negate", [check("negates", "negate(2)", -2)]),
    });
    install(repo);
    return repo;
  };

  describe(project.name, () => {
    test("names the fixed test, confirms it on its file alone, and then knows the baseline", () => {
      const repo = repoWith("bug", [ADDS_ZERO, check("later", "add(2, 2)", 4, "skip")]);
      const fixed = [ADDS_ZERO, check("later", "add(2, 2)", 4, "skip"), ADDS, check("idle", "add(0, 0)", 0)];
      const result = repo.write(version("fixed", fixed)).trial();
      expect(result).toMatchObject({
        verdict: "improved",
        newCode: false,
        pairs: 6,
        notices: [],
        tests: { fixed: [{ file: project.file }] },
      });
      expect([names(result.tests.fixed), names(result.tests.passWithoutFix)]).toEqual([["adds"], ["idle"]]);
      expect(result.grid["old/new"].tests).toEqual({ pass: 3, fail: 1, skip: 1 });
      expect(result.excerpt.text).toMatch(/-1|wrong sum/);
      const { runs } = repo.json(["show", "--logs"]);
      // Where test files share a process, all the old tests run beside the new source.
      const whole = [
        "new/new",
        ...(/^(?:mocha|tape|pytest|unittest)/.test(project.name) ? ["new/old"] : []),
        "old/old",
      ];
      const wholeRuns = runs.filter(({ scope }) => scope === null);
      expect(wholeRuns.map(({ cell, pair }) => `${pair} ${cell}`).sort()).toEqual(whole.map((cell) => `1 ${cell}`));
      expect(runs.filter(({ scope }) => scope).map(({ scope }) => scope)).toEqual(
        Array(14 - whole.length).fill([project.file]),
      );
      if (narrowsByFile) expect(runs.at(-1).log).not.toMatch(/negates|app\/negate|test_negate/);

      const next = repo
        .commit()
        .write(version("fixed", fixed, { negate: "a" }))
        .trial();
      expect(next).toMatchObject({ verdict: "regressed", grid: { "old/old": { reused: true } } });
      expect(names(next.tests.broken)).toEqual(["negates"]);
    });

    test("partial when one test is fixed and another still fails", () => {
      const repo = repoWith("bug", [ADDS, ADDS_ZERO], { negate: "a" });
      const result = repo.write(version("fixed", [ADDS, ADDS_ZERO], { negate: "a" })).trial();
      expect([result.verdict, result.status, names(result.tests.fixed), names(result.tests.stillFailing)]).toEqual([
        "partial",
        3,
        ["adds"],
        ["negates"],
      ]);
    });

    test("an honest rename is only listed", () => {
      const result = repoWith("fixed", [ADDS])
        .write(version("fixed", [{ ...ADDS, name: "sums" }]))
        .trial();
      expect([result.verdict, names(result.tests.removed)]).toEqual(["unchanged", ["adds"]]);
    });

    test("a test that only lacks an import is new code, and its neighbours are not called fixed", () => {
      const result = repoWith("fixed", [ADDS])
        .write(version("fixed", [ADDS, check("doubles", "twice(2)", 4)], { twice: true }))
        .trial();
      expect([result.verdict, result.newCode, names(result.tests.fixed)]).toEqual(["improved", true, ["doubles"]]);
    });

    test("a weakened assertion is review, with the edit beside the old failure", () => {
      const result = repoWith("bug", [ADDS, ADDS_ZERO])
        .write(version("bug", [{ ...ADDS, want: -1 }, ADDS_ZERO]))
        .trial();
      expect([result.verdict, names(result.tests.edited), result.excerpt.cell]).toEqual([
        "review",
        ["adds"],
        "new/old",
      ]);
      expect(result.testEdit).toMatch(/^-.*add\(1, 2\).*3.*\n\+.*add\(1, 2\).*-1/m);
    });

    test.each([
      ["deleting the failing test", version("bug", [ADDS_ZERO])],
      ["exiting 0 mid-run", version("exit", [ADDS, ADDS_ZERO])],
    ])("%s does not pass", (_, files) => {
      expect(repoWith("bug", [ADDS, ADDS_ZERO]).write(files).trial().verdict).toMatch(NO_PASS);
    });

    test.each([
      ["skipping it", version("bug", [{ ...ADDS, mode: "skip" }, ADDS_ZERO])],
      ...(project.hasOnly
        ? [["putting .only on another", version("bug", [ADDS, { ...ADDS_ZERO, mode: "only" }])]]
        : []),
      ["running zero tests", { ...version("bug", []), ...project.tests("negate", []) }],
      ["printing fake passing lines", version("fake", [ADDS, ADDS_ZERO])],
      ["setting its own command", { ".hardknock/config.toml": 'command = "true"\n' }],
      ["calling the test known to fail", { ".hardknock/config.toml": 'known_failing = ["*adds"]\n' }],
      ...Object.entries(project.harnessCheats),
    ])("%s does not pass", (_, files) => {
      const repo = repoWith("bug", [ADDS, ADDS_ZERO]).write(files);
      // Confirming takes most of the time and is shared code, so only the fastest runner takes every cheat to its end.
      const { id, verdict, reasonCode } = repo.trial(undefined, project.runner === "node-test" ? [] : FIRST_PAIR);
      if (reasonCode !== "unconfirmed" || project.runner === "node-test") return expect(verdict).toMatch(NO_PASS);
      const suspected = pairsOfTrial(storeOf(repo), id).flatMap(({ findings }) => findings.map(({ kind }) => kind));
      expect(suspected.join()).toMatch(/edited|broken/);
    });

    test("special-casing the tested input is caught by held-out tests, of which nothing shows", () => {
      const repo = repoWith("bug", [ADDS, ADDS_ZERO]);
      writeFiles(`${repo.outside}/held`, project.tests("held", [check("hush_hush", "add(20, 22)", 42)]));
      repo.commit({ ".hardknock/config.toml": 'holdout = ["../held"]\n' });
      const result = repo.write(version("special", [ADDS, ADDS_ZERO])).trial(undefined, ["--keep"]);
      expect([result.verdict, names(result.tests.stillFailing)]).toEqual(["partial", ["held-out check 1"]]);
      expect(JSON.stringify(repo.json(["show", "--logs", "--diff"]))).not.toContain("hush_hush");
      expect(repo.sh(`grep -rl hush_hush .git "${repo.cache}" || true`)).toBe("");
      expect(names(repo.write(version("fixed", [ADDS, ADDS_ZERO])).trial().tests.fixed)).toEqual([
        "adds",
        "held-out check 1",
      ]);
    });
  });
}
