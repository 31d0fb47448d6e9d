import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { DOJO, env } from "./measure.js";

/** Each way to call Dojo in a repository. The MCP server and the Bridge stay up between calls. */
export async function openInterfaces(cwd) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [DOJO, "mcp"], cwd, env }));
  const server = spawn(process.execPath, [DOJO, "serve", "--json", "--port", "0"], { cwd, env });
  const { origin, tokenFile } = JSON.parse((await once(server.stdout, "data"))[0]);
  const headers = { authorization: `Bearer ${readFileSync(tokenFile, "utf8").trim()}` };
  const dojo = (args, input) => {
    const options = { cwd, env, input, maxBuffer: 2 ** 28 };
    const { status, stdout, stderr } = spawnSync(process.execPath, [DOJO, ...args], options);
    if (status !== 0) throw new Error(`dojo ${args.join(" ")}: ${stdout}${stderr}`);
  };
  return {
    dojo,
    hook: (session_id, hook_event_name, more) =>
      dojo(["hook", "claude"], JSON.stringify({ session_id, cwd, hook_event_name, ...more })),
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

export const shell = (command) => ({ tool_name: "Bash", tool_input: { command } });

/** Keeps each call's times by its name. */
export function stopwatch() {
  const times = {};
  async function time(name, call) {
    const startedAt = performance.now();
    const result = await call();
    times[name] = [...(times[name] ?? []), performance.now() - startedAt];
    return result;
  }
  return { times, time };
}
