import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../package.json" with { type: "json" };
import { offeredTools } from "../app/offered-tools.ts";
import { stopRequest } from "../process/stop.ts";
import type { RunningTrial } from "./running-trial.ts";
import { TOOLS } from "./tools.ts";

const INSTRUCTIONS =
  "Dojo tests changes by experiment. Before you report a fix, run a trial of it and report the verdict as it is. When a command fails in a way that you do not expect, look up the error among the lessons.";

/** Serves over standard input and output until the client leaves, and then ends its trials. */
export async function serveMcp(cwd: string): Promise<void> {
  const names = await offeredTools(cwd);
  const trials = new Map<string, RunningTrial>();
  const build = (): McpServer => {
    const server = new McpServer(
      { name: "dojo", version: manifest.version },
      { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
    );
    for (const name of names) TOOLS[name](server, name, { cwd, trials });
    return server;
  };
  const transport = new StdioServerTransport();
  const connection = serveStdio(build, { transport });
  // It closes at the end of input, and also on a broken pipe or a message that is too large.
  const { onclose } = transport;
  const closed = new Promise<void>((resolve) => {
    transport.onclose = () => resolve(onclose?.());
  });
  await Promise.race([closed, stopRequest()]);
  await Promise.all([...trials.values()].map((trial) => trial.cancel()));
  await connection.close();
  process.stdin.destroy();
}
