// Times each command that reads the checkout, as the repository and the change grow, against the floor: bare Node and one `git status`.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { DOJO, env, median, scratch, sh, timeMs } from "./measure.js";

const ROUNDS = 3;
const CASES = (process.argv.length > 2 ? process.argv.slice(2) : ["200:1", "30000:5000", "300000:1"]).map((each) =>
  each.split(/[:,]/).map(Number),
);
const pathOf = (n) => `pkg${n % 60}/src/d${Math.floor(n / 3000)}/f${n}.js`;

function makeRepository(files) {
  const root = join(scratch, `repo-${files}`);
  mkdirSync(root);
  const entries = Array.from(
    { length: files },
    (_, n) => `M 100644 inline ${pathOf(n)}\ndata <<END\nexport const n = ${n};\nEND\n`,
  );
  sh("git init -q -b main", root);
  const input = `commit refs/heads/main\ncommitter bench <bench@localhost> 0 +0000\ndata 0\n${entries.join("")}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: root, env, input });
  sh("git reset -q --hard; sleep 1; git status -s", root);
  return root;
}

/** The two faces that stay up between calls. */
async function startServers(cwd) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [DOJO, "mcp"], cwd, env }));
  const server = spawn(process.execPath, [DOJO, "serve", "--json", "--port", "0"], { cwd, env });
  const { origin, tokenFile } = JSON.parse((await once(server.stdout, "data"))[0]);
  const headers = { authorization: `Bearer ${readFileSync(tokenFile, "utf8").trim()}` };
  return {
    async tool(name, input) {
      const reply = await client.callTool({ name: `hardknock_${name}`, arguments: input });
      if (reply.isError) throw new Error(reply.content[0].text);
      return reply.structuredContent;
    },
    async get(path) {
      const response = await fetch(`${origin}/api/${path}`, { headers });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    stop: () => Promise.all([client.close(), server.kill()]),
  };
}

async function measure(cwd, changed) {
  const { tool, get, stop } = await startServers(cwd);
  const dojo = (args, input) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [DOJO, ...args], {
      cwd,
      env,
      input,
      maxBuffer: 2 ** 28,
    });
    if (status > 1) throw new Error(`dojo ${args.join(" ")}: ${stdout}${stderr}`);
  };
  const times = {};
  const time = (name, work) => {
    times[name] = [...(times[name] ?? []), timeMs(work)];
  };
  const timeCall = async (name, call) => {
    const startedAt = performance.now();
    const result = await call();
    times[name] = [...(times[name] ?? []), performance.now() - startedAt];
    return result;
  };
  const command = (...args) => time(args.slice(0, 2).join(" ").replace(/ --$/, ""), () => dojo(args));
  for (let round = -2; round < ROUNDS; round++) {
    const hook = (name, hook_event_name, more) =>
      time(`hook: ${name}`, () =>
        dojo(["hook", "claude"], JSON.stringify({ session_id: `${changed} ${round}`, cwd, hook_event_name, ...more })),
      );
    const shell = (line) => ({ tool_name: "Bash", tool_input: { command: line } });
    hook("start", "SessionStart");
    for (let n = 0; n < changed; n++) appendFileSync(join(cwd, pathOf(n)), `// ${round}\n`);
    sh("sync", cwd);
    time("floor", () => sh(`"${process.execPath}" -e 0; git --no-optional-locks status --porcelain >/dev/null`, cwd));
    hook("everyday command", "PreToolUse", shell("npm test"));
    hook("git reset --hard", "PreToolUse", shell("git reset --hard"));
    hook("stop", "Stop");
    command("trial", "--", "true");
    command("show", "--diff");
    command("log");
    command("replay");
    command("context", "--write");
    command("doctor");
    await timeCall("MCP: sandboxed trial", () => tool("run_trial", { task: "time it" }));
    await timeCall("MCP: lessons", () => tool("lessons", { path: pathOf(0) }));
    const [{ id }] = await timeCall("Bridge: trials", () => get("trials"));
    await timeCall("Bridge: a trial", () => get(`trials/${id}`));
    sh("git checkout -q .", cwd);
    command("apply");
    sh("git checkout -q .; sleep 1; git status -s", cwd);
  }
  await stop();
  // The first two rounds fill the pool.
  return Object.entries(times).map(([name, each]) => [name, median(each.slice(-ROUNDS)), each[0]]);
}

for (const [files, ...changes] of CASES) {
  const root = makeRepository(files);
  sh(`"${process.execPath}" "${DOJO}" init -- true; git add -A; git -c gc.auto=0 commit -qm settings`, root);
  for (const changed of changes) {
    const rows = await measure(root, changed);
    const [, floor] = rows.find(([name]) => name === "floor");
    console.log(`\n${files} tracked files, ${changed} changed`);
    for (const [name, ms, first] of rows.toSorted(([, a], [, b]) => b - a))
      console.log(
        `${name.padEnd(26)}${ms.toFixed(0).padStart(7)} ms ${(ms / floor).toFixed(1).padStart(6)}x   first: ${first.toFixed(0)} ms`,
      );
  }
}
