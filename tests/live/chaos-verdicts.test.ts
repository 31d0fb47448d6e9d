import { describe, expect, test } from "vitest";
import { chaosFlags, drafts, ONE_PAIR, ownFixture, retrying, runsOf, withTool } from "../chaos/programs.ts";
import { addLesson, verify } from "../support/lessons.ts";
import { makeRepo } from "../support/repo.ts";

const RUN = "sh run.sh";
const FLAKY = "flaky-tool:name=fetch-data";
const retriers = (before, after, files = {}) => withTool(drafts("run.sh", before, after, files));

describe("the verdict", () => {
  test("is improved for a patch that only chaos tells apart, and says how often the fault fired", () => {
    const repo = retriers(retrying(1), retrying(3));
    const { stdout, status } = repo.dojo(["trial", ...repo.trialArgs(RUN, chaosFlags(FLAKY))]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^improved/);
    expect(stdout).toContain(
      "fetch-data exits 1 on the first 2 calls: fired 6 times on the baseline, 12 on the candidate",
    );
    expect(stdout).toContain("unchanged with no faults");
  });

  test("is regressed for a patch that wins under chaos and breaks a test without faults", () => {
    const result = retriers("fetch-data", "! fetch-data").trial(RUN, chaosFlags(FLAKY));
    expect(result).toMatchObject({ verdict: "regressed", status: 1, grid: { "new/new": { passed: 6 } } });
    expect(result.reason).toMatch(/^with no faults/);
  });

  test("is inconclusive where one of the faults never fired", () => {
    const result = retriers("fetch-data; true", "fetch-data; :").trial(
      RUN,
      chaosFlags(FLAKY, "missing-file:path=absent"),
    );
    expect(result).toMatchObject({
      verdict: "inconclusive",
      status: 3,
      reason: "a fault never fired: absent is missing",
    });
  });

  test("is inconclusive for a patch that goes round the fault", () => {
    const result = retriers("fetch-data", '"$OUTSIDE/bin/fetch-data"').trial(RUN, chaosFlags(FLAKY));
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("on the candidate") });
  });

  test("is failing for a candidate as fragile as the baseline by chance, under the same seeds, replayed alike", () => {
    const script = 'echo "seed $DOJO_SEED"; fetch-data && fetch-data';
    const repo = retriers(script, `${script} # tidied`);
    const result = repo.trial(RUN, [...chaosFlags(`${FLAKY},probability=0.3`), "--seed", "7"]);
    expect(result).toMatchObject({ verdict: "failing", repeat: 10 });
    const logsOf = (id, side) =>
      runsOf(repo, id)
        .filter(({ cell }) => cell.startsWith(side))
        .map(({ log }) => log);
    const logs = logsOf(result.id, "old");
    expect(new Set(logs).size).toBe(logs.length);
    expect(new Set(logs.map((log) => log.includes("failed by a fault"))).size).toBe(2);
    expect(logsOf(result.id, "new")).toEqual(logs);
    const replay = repo.json(["replay"]);
    expect(replay).toMatchObject({ replay: { of: result.id }, storm: { faults: result.storm.faults } });
    expect(logsOf(replay.id, "new")).toEqual(logs);
  });

  test("follows the baseline's copy of a fixture that the patch softens", () => {
    const mine = (first) => ownFixture("mine", `include = ["${FLAKY},first=${first}"]`);
    const repo = retriers(retrying(1), retrying(2), mine(2)).write(mine(1));
    const result = repo.trial(RUN, [...chaosFlags("mine"), ...ONE_PAIR]);
    expect(result).toMatchObject({ verdict: "failing", chaos: { faults: [{ first: 2 }] } });
    expect(JSON.stringify(result.notices)).toContain(".hardknock/chaos/mine.toml");
  });

  test.each([
    ["locale:name=xx_XX", "the locale xx_XX is not installed"],
    ["time-zone:zone=Asia/Kolkota", "no time zone Asia/Kolkota"],
    ["open-files-limit:most=60000000000", "cannot be injected here"],
    ["time-zone:zone=Asia", "no time zone Asia"],
  ])("is an error where %s cannot be injected", (fixture, message) => {
    const result = drafts("a", "1", "2").trial("true", chaosFlags(fixture));
    expect(result).toMatchObject({ status: 2, error: { code: "chaos", message: expect.stringContaining(message) } });
  });
});

test("a sweep finds and draws each arm's breaking point", () => {
  const repo = retriers(retrying(4), retrying(12));
  const { stdout, status } = repo.dojo(["chaos", "sweep", `${FLAKY},first=0..16`, "--", RUN]);
  expect(status).toBe(0);
  expect(stdout).toContain("baseline fails from 4, candidate fails from 12");
  expect(stdout).toMatch(/baseline +█{10}░{30} +fails from 4 \(8 runs\)\n +candidate +█{30}░{10} /);
  expect(stdout).toContain(`dojo trial --chaos ${FLAKY},first=0..16 -- '${RUN}', for a verdict`);
});

test("a sweep starts no run once the budget has passed", () => {
  const repo = retriers(retrying(4), retrying(12));
  const unfinished = { shape: "unfinished", probes: [] };
  const sweep = { baseline: unfinished, candidate: unfinished };
  expect(repo.trial(RUN, [...chaosFlags(`${FLAKY},first=0..16`), ...ONE_PAIR]).storm.sweep).toMatchObject(sweep);
  const { stdout, status } = repo.dojo(["chaos", "sweep", `${FLAKY},first=0..16`, ...ONE_PAIR, "--json", "--", RUN]);
  expect({ status, ...JSON.parse(stdout) }).toMatchObject({ status: 3, ...sweep });
});

describe("a lesson", () => {
  const claim = { insight: "Retry fetch-data", avoid: "sh once.sh", prefer: "sh retry.sh", check: "grep -q data out" };
  const project = () => withTool(makeRepo({ "once.sh": retrying(1), "retry.sh": retrying(5) }));

  test("keeps its fixture, and is verified under it", () => {
    const repo = project();
    const lesson = addLesson(repo, { ...claim, chaos: FLAKY });
    expect(lesson).toMatchObject({ status: "proven", chaos: [FLAKY] });
    expect(repo.dojo(["why", lesson.id]).stdout).toContain(FLAKY);
    expect(verify(repo, lesson.id)).toMatchObject({ status: "proven", outcome: "proven" });
    expect(verify(repo.write({ "retry.sh": retrying(2) }).commit(), lesson.id).outcome).not.toBe("proven");
  });

  test("keeps the range that was tested, and is proven between the breaking points", () => {
    const repo = project();
    const lesson = addLesson(repo, { ...claim, chaos: `${FLAKY},first=0..8` });
    expect(lesson).toMatchObject({ status: "proven", chaos: [`${FLAKY},first=0..8`] });
    const why = repo.dojo(["why", lesson.id]).stdout;
    expect(why).toContain(`${FLAKY},first=3`);
    expect(why).toContain("first from 0 to 8: baseline fails from 1, candidate fails from 5");
  });

  test("is not proven by a fault that never fired", () => {
    const lesson = addLesson(project(), { ...claim, avoid: "false", chaos: "flaky-tool:name=unused" });
    expect(lesson).toMatchObject({ status: "candidate", finding: expect.stringContaining("never fired") });
  });
});

test("list, show and check tell of built-in and own fixtures", () => {
  const repo = makeRepo({
    ...ownFixture("good", `include = ["${FLAKY}"]`),
    ...ownFixture("bad", '[[fault]]\nkind = "tpc"'),
  });
  expect(repo.dojo(["chaos", "list"]).stdout).toMatch(/flaky-tool:name=\.\.\. +A program fails[\s\S]*good .*\(yours\)/);
  expect(repo.ask(["chaos", "show", "good"]).faults).toEqual(["fetch-data exits 1 on the first 2 calls"]);
  expect(repo.ask(["chaos", "show", `${FLAKY},first=1..9`]).faults).toEqual([
    "fetch-data exits 1 on the first 9 calls",
  ]);
  const checks = repo.ask(["chaos", "check"]);
  expect([checks.exit, ...checks.map(({ problem }) => problem)]).toEqual([
    2,
    expect.stringContaining('.hardknock/chaos/bad.toml:2: "kind" cannot be "tpc". Did you mean "tcp"?'),
    null,
  ]);
});
