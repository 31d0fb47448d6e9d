import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../package.json" with { type: "json" };
import { offeredTools } from "../app/offered-tools.ts";
import { stopRequest } from "../process/stop.ts";
import type { RunningTrial } from "./running.ts";
import { TOOLS } from "./tools.ts";

const INSTRUCTIONS =
  "Dojo tests changes by experiment. Before you report a fix, run a trial of it and report the verdict as it is. When a command fails in a way that you do not expect, look up the error among the lessons.";

/** Serves over standard input and output until the client leaves, and then ends its trials. */
export async function serveMcp(cwd: string): Promise<void> {
  const names = await offeredTools(cwd);
  const trials = new Map<string, RunningTrial>();
  const connection = serveStdio(() => {
    const server = new McpServer(
      { name: "dojo", version: manifest.version },
      { instructions: INSTRUCTIONS, capabilities: { tools: {} } },
    );
    const agent = () =>
      ({ kind: "agent", name: (server.server.getClientVersion()?.name ?? "an MCP client").slice(0, 100) }) as const;
    for (const name of names) TOOLS[name](server, name, { cwd, agent, trials });
    return server;
  });
  await Promise.race([once(process.stdin, "close"), stopRequest()]);
  await Promise.all([...trials.values()].map((trial) => trial.cancel()));
  await connection.close();
}
