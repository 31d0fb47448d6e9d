// Times the whole hook process against a peer's, in turns and in a bare environment. It downloads the peer.
import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { DOJO, env, median, scratch, timeMs } from "./measure.js";
import { repositoryWithReflexes } from "./reflexes.js";

const PEER = "cc-safety-net@2.4.5";
const ROUNDS = 61;

execFileSync("npm", ["install", "--prefix", join(scratch, "peer"), "--ignore-scripts", "--silent", PEER]);
const peer = realpathSync(join(scratch, "peer/node_modules/.bin/cc-safety-net"));

const roots = { 1000: repositoryWithReflexes(1000), 10000: repositoryWithReflexes(10_000) };
const CASES = [
  ["an everyday command", "PreToolUse", "git status && npm test", ""],
  ["a reflex that denies", "PreToolUse", "npm run task8", "deny"],
  ["after a command", "PostToolUse", "git status && npm test", undefined],
];
for (const [name, hook_event_name, command, expected] of CASES) {
  const call = (cwd, ...args) => {
    const input = JSON.stringify({ session_id: "s", hook_event_name, cwd, tool_name: "Bash", tool_input: { command } });
    return () => execFileSync(process.execPath, args, { cwd, env, input, encoding: "utf8" });
  };
  const runs = {
    node: call(roots[1000], "-e", "0"),
    peer: call(roots[1000], peer, "hook", "--claude-code"),
    small: call(roots[1000], DOJO, "hook", "claude"),
    large: call(roots[10000], DOJO, "hook", "claude"),
  };
  if (expected !== undefined && (/"(deny)"/.exec(runs.large())?.[1] ?? "") !== expected)
    throw new Error(`Wrong answer to ${name}`);
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(runs).map(timeMs));
  const [node, theirs, small, large] = [0, 1, 2, 3].map((at) => median(rounds.map((times) => times[at])));
  const ms = (value) => `${value.toFixed(1)} ms`;
  console.log(
    `${name}: ${ms(small)}, ${(small / theirs).toFixed(2)}x the peer's ${ms(theirs)}; at 10,000 reflexes ${ms(large)}; bare Node ${ms(node)}`,
  );
}
