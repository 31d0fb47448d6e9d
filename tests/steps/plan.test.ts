import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesOnDisk } from "../../src/git/disk-files.ts";
import { choicesFor } from "../../src/steps/choices.ts";
import { planSteps } from "../../src/steps/plan.ts";
import { exitCodeOfTests } from "../../src/steps/results.ts";
import { StepFiles } from "../../src/steps/run-files.ts";
import { leavesOf } from "../../src/steps/step.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";

function project(files = {}) {
  const root = scratchFolder();
  writeFiles(root, files);
  return root;
}

const scripts = (all) => ({ "package.json": { scripts: all } });

test.each([
  ["npm test", scripts({ test: "jest" }), undefined],
  ["eslint . && tsc && jest && tsc --noEmit", {}, "eslint .=lint tsc=build jest=test tsc --noEmit=types"],
  ["tsc && jest", { "tsconfig.json": { compilerOptions: { noEmit: true } } }, "tsc=types jest=test"],
  [
    "npm test",
    scripts({ pretest: "node gen.js", test: "run-s lint unit:*", lint: "eslint && prettier -c .", "unit:a": "tap" }),
    "pretest=build lint: eslint=lint lint: prettier -c .=lint unit:a=test",
  ],
  [
    "yarn lint && yarn test",
    { ...scripts({ lint: "xo", test: "jest" }), ".yarnrc.yml": "" },
    "yarn lint=lint yarn test=test",
  ],
  ["npm test", { ...scripts({ test: "xo && jest" }), ".npmrc": "script-shell=bash\n" }, undefined],
  [
    "turbo run test",
    {
      ...scripts({ build: "tsup", test: "jest", ship: "x" }),
      "turbo.json": { tasks: { test: { dependsOn: ["^build"] } } },
    },
    "build=build test=test",
  ],
  [
    "make",
    { Makefile: "test: app\n\tgo vet\n\t./app\napp: a.c\n\t$(CC) -o $@ $<\n" },
    "build=build go vet=lint ./app=test",
  ],
  ["node prepare.js && ./app", {}, "node prepare.js=other ./app=test"],
  ["coverage run -m pytest && coverage report", {}, "coverage run -m pytest=test coverage report=coverage"],
])("the steps of %s (%#)", async (command, files, expected) => {
  const plan = await planSteps(command, "", filesOnDisk(project(files)));
  const leaves = plan && leavesOf(plan.steps).filter(({ isSpare }) => !isSpare);
  expect(leaves?.map(({ name, kind }) => `${name}=${kind}`).join(" ")).toBe(expected);
});

const PROGRAMS = {
  "bin/jest": '#!/bin/sh\necho "jest $# $* $A in $PWD"; exit $((FAIL))\n',
  "bin/mocha": "#!/bin/sh\nseq 100000\n",
  "check.sh": "echo bad input; exit 1\n",
};

/** What a line prints and the exit code of its tests, with its steps marked and as typed. */
async function bothWays(line) {
  const root = project({ ...PROGRAMS, ...scripts({ unit: "true && jest # a comment", args: "true && jest -a" }) });
  const plan = await planSteps(line, "", filesOnDisk(root));
  const files = new StepFiles(join(root, "steps"), plan);
  files.write(choicesFor(plan, () => true, false));
  const env = { ...process.env, PATH: `${root}/bin:${process.env.PATH}` };
  const run = (text) => spawnSync("sh", ["-c", text], { cwd: root, env, encoding: "utf8" });
  const [marked, typed] = [run(`. ${files.library}\n${plan.marked}`), run(line)];
  return {
    marked: [marked.stdout, exitCodeOfTests(files.readLog(), marked.status)],
    typed: [typed.stdout, typed.status],
  };
}

test.each([
  "A=1; export A; cd bin && jest 'a b' \"$A\" && echo done",
  "(cd bin && jest) && { jest; jest; } # done",
  "sleep 0 & wait $! && FAIL=3 jest",
  "FAIL=3 jest & sleep 0; wait $!",
  "FAIL=3 jest; echo next\njest",
  "trap 'echo bye' EXIT; false && jest",
  "jest && for n in 1 2; do jest $n; done && ! FAIL=1 jest",
  "jest && { test -e nothing || exit 0; } && jest never",
  "FAIL=2 jest && ./publish",
  'jest && sh check.sh | grep "bad input"',
  "npm run -s args -- 'a b' \\$A && npm run -s unit -- lost",
])("marking the steps of %j changes nothing", async (line) => {
  const { marked, typed } = await bothWays(line);
  expect(marked).toEqual(typed);
});

test.each([
  ["FAIL=3 jest 2>&1 | tail -1", 3],
  ["(true && FAIL=3 jest) | tee log | head", 3],
  ["sh check.sh | tail", 1],
  ["mocha | head -1", 0],
  ["jest | grep FAILED", 0],
  ["jest | grep -q passed", 1],
])("%j ends with %i", async (line, exitCode) => {
  const { marked, typed } = await bothWays(line);
  expect(marked).toEqual([typed[0], exitCode]);
});
