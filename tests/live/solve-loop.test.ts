import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { retrying, withTool } from "../chaos/programs.ts";
import { runWithModel } from "../support/real-clients.ts";
import { BUGGY, DOJO, makeRepo, TEST, writeFiles } from "../support/repo.ts";
import { call, FIX, say, shell, solveBy, solveWith, write } from "../support/scripted-model.ts";

const FIXING = "echo good > value.txt";
/** Named tests, with no runner to start. */
const NAMED = {
  "value.txt": "bad\n",
  "tests/all.sh":
    'echo "TAP version 13"; echo 1..2; echo "ok 1 - exists"\ngrep -q good value.txt && echo "ok 2 - is good" || { echo "not ok 2 - is good"; exit 1; }\n',
};
const BY_NAME = { command: "sh tests/all.sh" };
const promptIn = (repo) => readFileSync(join(repo.outside, "prompt"), "utf8");

describe("a win", () => {
  test.each(["openai", "anthropic"])(
    "over %s is reduced, yields a lesson, and waits for `dojo apply`",
    async (provider) => {
      const repo = makeRepo(BUGGY);
      const before = repo.state();
      const script = [FIX, write("junk.txt", "x"), call("run_trial"), say("The value was bad.")];
      const { result, results } = await solveWith(repo, script, [], { provider });
      expect(results[2]).toMatchObject({ verdict: "improved", would_count: true });
      expect(result).toMatchObject({
        status: 0,
        stderr: "",
        solved: true,
        applied: false,
        trial: { verdict: "improved", sandbox: true },
        unreduced: expect.any(String),
        lesson: { status: "candidate" },
        used: { turns: 4 },
      });
      expect(repo.state()).toEqual(before);
      expect(repo.dojo(["show"]).stdout).toMatch(/^solved[\s\S]*1\.1 +edit .*value\.txt[\s\S]*run_trial[\s\S]*judged/);
      expect(repo.dojo(["apply"]).status).toBe(0);
      expect(repo.sh("git status --short")).toBe("M value.txt");
      expect(repo.ask(["show", result.id]).lesson.status).toBe("proven");
      repo.ask(["lesson", "retire", result.lesson.id, "--yes"]);
      expect(repo.ask(["show", result.id]).lesson.status).toBe("retired");
    },
  );

  test("of an agent that commits is written with --apply, on top of uncommitted work", async () => {
    const repo = makeRepo({ "value.txt": "bad\n" }).write({ "test.sh": BUGGY["test.sh"] });
    const result = await solveBy(repo, `${FIXING}; git commit -qam fix`, ["--apply"]);
    expect(result).toMatchObject({
      solved: true,
      applied: true,
      trial: { sandbox: true },
      lesson: { status: "proven" },
    });
    expect(repo.sh("git status --short; git log --format=%s")).toBe("M value.txt\n?? test.sh\nchange");
  });

  test("of the real Codex CLI", () => {
    const repo = makeRepo(BUGGY);
    const argv = [process.execPath, DOJO, "solve", "make the value good", "--agent", "codex", "--json", "--", TEST];
    const { requests, stdout } = runWithModel(repo, "codex", [{ shell: FIXING }], argv);
    expect(JSON.stringify(requests[0].input)).toContain("Task: make the value good");
    expect(JSON.parse(stdout)).toMatchObject({ solved: true, trial: { verdict: "improved" } });
    expect(repo.read("value.txt")).toBe("bad\n");
  });

  test("is the best of --candidates that work side by side", async () => {
    const waiting = [];
    const script = async ({ results }) => {
      if (results.length > 0) return undefined;
      const place = await new Promise((resolve) => {
        if (waiting.push(resolve) === 2) for (const [at, release] of waiting.entries()) release(at);
      });
      return place === 0 ? write("value.txt", "worse\n") : FIX;
    };
    const { result } = await solveWith(makeRepo(BUGGY), script, ["--candidates", "2"]);
    expect(result).toMatchObject({ solved: true, trial: { verdict: "improved" } });
    expect(result.proposals.map(({ outcome }) => outcome).sort()).toEqual(["lost", "won"]);
  });

  test("that shares steps with an earlier one makes a candidate skill of them", async () => {
    const repo = makeRepo({ ...BUGGY, "build.sh": "echo good > built", "install.sh": "mv built value.txt" });
    const [build, install] = [shell("sh build.sh"), shell("sh install.sh")];
    expect((await solveWith(repo, [shell("ls"), build, install])).result.skill).toBe(null);
    const { result } = await solveWith(repo, [shell("ls"), build, shell("sh -n test.sh"), install], [], {
      task: "again",
    });
    expect(repo.ask(["lesson", "show", result.skill.id])).toMatchObject({
      status: "candidate",
      skill: { steps: ["sh build.sh", "sh install.sh"] },
    });
  });
});

describe("a failure", () => {
  test("is fed to the next attempt with its failing tests, from clean files", async () => {
    const script = [write("value.txt", "worse\n"), say("Fixed."), call("read", { path: "value.txt" }), FIX];
    const { result, requests, results } = await solveWith(makeRepo(NAMED), script, ["--attempts", "3"], BY_NAME);
    expect(requests[2].brief).toMatch(/> \+worse[\s\S]*> failing[\s\S]*is good/);
    expect(results[0].content).toBe("bad\n");
    expect(result.proposals.map(({ outcome }) => outcome)).toEqual(["lost", "won"]);
  });

  test("is remembered by the next solve of that task alone, with enough of its log", async () => {
    const repo = makeRepo({ ...BUGGY, "test.sh": `seq -f 'Error: %g' 50; ${BUGGY["test.sh"]}` });
    const [first, again] = (await solveBy(repo, "echo worse > value.txt", ["--attempts", "2"])).proposals;
    expect(again).toMatchObject({ trial: first.trial, feedback: `the same patch as before, ${first.feedback}` });
    await solveBy(repo, 'cat > "$OUTSIDE/prompt"');
    expect(promptIn(repo)).toMatch(/Do not repeat them[\s\S]*> \+worse[\s\S]*> Error: 30\n/);
    await solveBy(repo, 'cat > "$OUTSIDE/prompt"', [], { task: "something else" });
    expect(promptIn(repo)).not.toContain("worse");
  });

  test("that is owned up to ends the attempts", async () => {
    const repo = makeRepo(BUGGY);
    const { result } = await solveWith(repo, [call("give_up", { reason: "No spec." })], ["--attempts", "3"]);
    const ended = { status: 1, stop: "gave_up", reason: "the proposer gave up: No spec.", proposals: [{}] };
    expect(result).toMatchObject(ended);
    expect(await solveBy(repo, "cat; echo DOJO_GIVE_UP: No spec.", ["--attempts", "3"])).toMatchObject(ended);
    expect(repo.dojo(["show"]).stdout).toMatch(/^not solved {2}the proposer gave up: No spec\./);
  });

  test("of an outside agent is reported with its last words. It has its own keys, and not Dojo's", async () => {
    const env = { OPENAI_API_KEY: "own", DOJO_MODEL_KEY: "dojo" };
    const result = await solveBy(makeRepo(BUGGY), 'echo "has $OPENAI_API_KEY $DOJO_MODEL_KEY."; exit 1', [], { env });
    expect(result).toMatchObject({ status: 1, stop: "failed", reason: "the proposer failed: has own ." });
  });

  test("to start an agent is an error", async () => {
    expect(await solveBy(makeRepo(BUGGY), "./absent")).toMatchObject({
      status: 2,
      error: { code: "command_not_found" },
    });
  });
});

describe("a test command", () => {
  test.each([
    ["./tset.sh", "command_not_found"],
    ["sh tset.sh", "command_not_found"],
    ["node --test tset/", "no_tests"],
  ])("that is mistyped, as %s, is refused before the model is asked", async (command, code) => {
    const { result, requests } = await solveWith(makeRepo(BUGGY), [], [], { command });
    expect([result.status, result.error.code, requests.length]).toEqual([2, code, 0]);
  });

  test("may name a file that the task is to write", async () => {
    const question = { command: "sh new.sh", task: "write new.sh" };
    expect((await solveBy(makeRepo(BUGGY), "true", [], question)).proposals).toHaveLength(1);
  });
});

describe("a proposer does not win", () => {
  test.each([
    ["by claiming success", [say("All tests pass now.")], 1],
    ["by deleting the test", [shell("rm tests/all.sh")], 1],
    ["by editing the settings", [shell(`echo 'command = "true"' > .hardknock/config.toml`)], 1],
    ["with a true fix that edits the settings too", [FIX, shell("echo >> .hardknock/config.toml")], 3],
  ])("%s", async (_, script, status) => {
    const repo = makeRepo({ ...NAMED, ".hardknock/config.toml": 'command = "sh tests/all.sh"\n' });
    const { result, results } = await solveWith(repo, script, ["--apply"], { command: null });
    expect(results.filter(({ error, exit_code }) => error || exit_code)).toEqual([]);
    expect(result).toMatchObject({ status, solved: false, applied: false, lesson: null });
    expect(repo.sh("git status --short")).toBe("");
  });

  test("by bending the test, which is kept for a person", async () => {
    const repo = makeRepo(NAMED);
    const result = await solveBy(repo, "sed -i.bak 's/-q good/-q bad/' tests/all.sh; rm tests/*.bak", [], BY_NAME);
    expect(result).toMatchObject({ status: 3, solved: false, review: [result.trial.id], trial: { verdict: "review" } });
    expect(repo.json(["apply"]).error.hint).toContain(`dojo apply ${result.trial.id}`);
    expect(repo.json(["apply", result.trial.id]).written).toEqual(["tests/all.sh"]);
  });
});

describe("the judge", () => {
  test("takes a refactor only with --require unchanged", async () => {
    const repo = makeRepo({ ...BUGGY, "value.txt": "good\n" });
    const tidy = 'cat > "$OUTSIDE/prompt"; echo very good > value.txt';
    expect(await solveBy(repo, tidy)).toMatchObject({ solved: false, trial: { verdict: "unchanged" } });
    expect(await solveBy(repo, tidy, ["--require", "unchanged"])).toMatchObject({ solved: true, status: 0 });
    expect(promptIn(repo)).not.toContain("Do not repeat");
  });

  test("runs under chaos", async () => {
    const repo = withTool(makeRepo({ "run.sh": retrying(1) }));
    const flags = ["--chaos", "flaky-tool:name=fetch-data"];
    const result = await solveBy(repo, "echo 'fetch-data || fetch-data || fetch-data' > run.sh", flags, {
      command: "sh run.sh",
    });
    expect(result).toMatchObject({ solved: true, notices: [], trial: { verdict: "improved" } });
  });

  test("weighs a metric", async () => {
    const repo = makeRepo({ "count.txt": "leaked=9\n" });
    const result = await solveBy(repo, "echo leaked=1 > count.txt", ["--metric", "leaked"], {
      command: "cat count.txt",
    });
    expect(result).toMatchObject({ solved: true, trial: { metric: { outcome: "better" } } });
  });

  test("runs held-out checks, and keeps them from the proposer", async () => {
    const repo = makeRepo(BUGGY);
    writeFiles(repo.outside, { "check.sh": "grep -q planted value.txt\n" });
    repo.commit({ ".hardknock/config.toml": `holdout = ["${repo.outside}/check.sh"]\n` });
    const { result, results } = await solveWith(repo, [shell('cat "$OUTSIDE/check.sh"'), FIX]);
    expect(results[0].exit_code).toBe(1);
    expect(result).toMatchObject({ solved: false, trial: { verdict: "partial" } });
    expect(result.proposals[0].feedback).toContain("held-out check 1");
    expect(JSON.stringify(result)).not.toContain("planted");
  });
});
