import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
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
