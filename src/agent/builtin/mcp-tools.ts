import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import manifest from "../../../package.json" with { type: "json" };
import type { McpServerSettings } from "../../config/user.ts";
import { DojoError, messageOf } from "../../core/errors.ts";
import { userConfigFolder } from "../../core/home.ts";
import { matchesFile } from "../../lesson/scope.ts";
import type { Tool } from "./tools.ts";

const LONGEST_CALL_MS = 300_000;

/** Lends the tools of the user's MCP servers. With both lists, a tool must be on `include` and not on `exclude`. */
export async function withMcpTools<T>(
  servers: Record<string, McpServerSettings>,
  signal: AbortSignal,
  use: (tools: Record<string, Tool>) => Promise<T>,
): Promise<T> {
  // A server has no sandbox, so it must not start among files that a model can write.
  const cwd = userConfigFolder();
  const clients: Client[] = [];
  const tools: Record<string, Tool> = {};
  try {
    for (const [server, { command = "", args, env, url, include, exclude }] of Object.entries(servers)) {
      const client = new Client({ name: "dojo", version: manifest.version });
      clients.push(client);
      // The SDK passes on only a few harmless variables, so no key goes along.
      const transport = url
        ? new StreamableHTTPClientTransport(new URL(url))
        : new StdioClientTransport({ command, args, env, cwd, stderr: "ignore" });
      const listed = await client
        .connect(transport, { signal })
        .then(() => client.listTools(undefined, { signal }))
        .catch((error: unknown) => {
          throw new DojoError(
            "bad_settings",
            `The MCP server ${server} did not start: ${messageOf(error)}.`,
            "Mend or remove it in your own settings.",
          );
        });
      for (const { name, description, inputSchema } of listed.tools) {
        const isOn = (globs: string[] | undefined): boolean | undefined =>
          globs?.some((glob) => matchesFile(glob, name));
        if (isOn(include) === false || isOn(exclude)) continue;
        tools[`${server}_${name}`.replace(/[^\w-]/g, "_").slice(0, 64)] = {
          description,
          inputSchema: inputSchema as Tool["inputSchema"],
          async call(input, desk) {
            const { content, isError } = await client.callTool(
              { name, arguments: input },
              { signal: desk.signal, timeout: LONGEST_CALL_MS },
            );
            return {
              [isError ? "error" : "output"]: content
                .map((part) => (part.type === "text" ? part.text : `[${part.type} left out]`))
                .join("\n"),
            };
          },
        };
      }
    }
    return await use(tools);
  } finally {
    await Promise.allSettled(clients.map((client) => client.close()));
  }
}
