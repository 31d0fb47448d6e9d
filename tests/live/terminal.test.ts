import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { plant, storeOf, team } from "../support/lessons.ts";
import { DOJO, fixedRepo, TEST } from "../support/repo.ts";

/** What a trial writes to a real terminal, which util-linux's `script` provides. */
function onTerminal(env) {
  const repo = fixedRepo();
  const line = `stty cols 120 rows 40; "${process.execPath}" "${DOJO}" trial -- 'sleep 0.2; ${TEST}'`;
  return spawnSync("script", ["-qec", line, "/dev/null"], {
    cwd: repo.root,
    env: { ...repo.env, TERM: "xterm", ...env },
    encoding: "utf8",
  }).stdout;
}

test("a terminal shows live progress with the time remaining, then a coloured verdict", () => {
  const screen = onTerminal({});
  expect(screen).toMatch(/pair \d, confirming: \w+ source, \w+ tests \(\d+ s, about \d+ s left\)/);
  expect(screen).toContain("\u001b[32mimproved");
});

test("NO_COLOR keeps the progress and drops the colours", () => {
  const screen = onTerminal({ NO_COLOR: "1" });
  expect(screen).toContain("confirming");
  expect(screen.replaceAll("\u001b", "ESC")).not.toMatch(/ESC\[\d+m/);
});

test("review takes a person through candidates, and asks before it runs an import", async () => {
  const {
    clones: [author, repo],
  } = team(2);
  plant(storeOf(author), { insight: "Imported" });
  author.ask(["sync"]);
  plant(storeOf(repo), { insight: "Guessed" }, { outcome: "unproven" });
  plant(storeOf(repo), { insight: "Wrong" }, { outcome: "unproven" });
  repo.ask(["sync"]);
  const line = `"${process.execPath}" "${DOJO}" lesson review`;
  const child = spawn("script", ["-qec", line, "/dev/null"], { cwd: repo.root, env: repo.env });
  const answers = ["p", "r", "v", "y"];
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += chunk;
    const prompts = screen.match(/\[q\]uit: |\[y\/N\] /g)?.length ?? 0;
    if (prompts > 4 - answers.length) child.stdin.write(`${answers.shift()}\r`);
  });
  await once(child, "exit");
  expect(screen).toMatch(/sh migrate.sh --online[\s\S]*Run these imported commands in the sandbox\?/);
  const statuses = repo
    .ask(["lesson", "list"])
    .map(({ insight, status, reviewed }) => `${insight} ${status} ${reviewed}`);
  expect(statuses).toEqual(["Imported proven true", "Wrong retired true", "Guessed proven true"]);
});
