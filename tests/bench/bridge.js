// Times a guard decision through the Bridge, over HTTP, at 1,000 lessons and 1,000 reflexes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { DOJO, env } from "./measure.js";
import { repositoryWithReflexes } from "./reflexes.js";

const REQUESTS = 2000;
const cwd = repositoryWithReflexes(1000);
const server = spawn(process.execPath, [DOJO, "serve", "--json", "--port", "0"], { cwd, env });
const { hookUrl } = JSON.parse((await once(server.stdout, "data"))[0]);
const agent = new Agent({ keepAlive: true });

async function decide(command) {
  const sent = request(hookUrl, { method: "POST", agent, headers: { "content-type": "application/json" } });
  sent.end(
    JSON.stringify({ session_id: "s", hook_event_name: "PreToolUse", cwd, tool_name: "Bash", tool_input: { command } }),
  );
  return text((await once(sent, "response"))[0]);
}

for (const [name, commandOf, denies] of [
  ["an everyday command", (n) => `git status && npm test -- file${n}.js`, false],
  ["a reflex that denies", (n) => `npm run task${4 * (n % 200)}`, true],
]) {
  const times = [];
  for (let n = 0; n < REQUESTS; n++) {
    const startedAt = performance.now();
    if ((await decide(commandOf(n))).includes('"deny"') !== denies) throw new Error(`Wrong answer to ${name}`);
    times.push(performance.now() - startedAt);
  }
  const at = (share) => times.toSorted((a, b) => a - b)[share * REQUESTS].toFixed(2);
  console.log(`${name}: median ${at(0.5)} ms, P95 ${at(0.95)} ms`);
}
server.kill();
agent.destroy();
