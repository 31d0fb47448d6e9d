import { type CallToolResult, Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import manifest from "../../../package.json" with { type: "json" };
import type { McpServerSettings } from "../../config/user.ts";
import { shortDigest } from "../../core/digest.ts";
import { DojoError, messageOf } from "../../core/errors.ts";
import { userConfigFolder } from "../../core/home.ts";
import { isObject, type JsonObject, objectAt } from "../../core/json.ts";
import { matchesFile } from "../../lesson/scope.ts";
import { toolNameOf } from "./answer.ts";
import { TOOLS, type Tool } from "./tools.ts";

const LONGEST_CALL_MS = 300_000;
/** Some older servers never answer the question of which revision they speak. */
const LONGEST_NEGOTIATION_MS = 10_000;
const LONGEST_CLOSE_MS = 2000;

/** Lends the tools of the user's MCP servers. With both lists, a tool must be on `include` and not on `exclude`. */
export async function withMcpTools<T>(
  servers: Record<string, McpServerSettings>,
  signal: AbortSignal,
  use: (tools: Record<string, Tool>) => Promise<T>,
): Promise<T> {
  const clients: Client[] = [];
  const tools: Record<string, Tool> = {};
  try {
    for (const [server, settings] of Object.entries(servers)) {
      const versionNegotiation = { mode: "auto", probe: { timeoutMs: LONGEST_NEGOTIATION_MS } } as const;
      const client = new Client({ name: "dojo", version: manifest.version }, { versionNegotiation });
      clients.push(client);
      const listed = await client
        .connect(transportTo(settings), { signal })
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
        if (isOn(settings.include) === false || isOn(settings.exclude)) continue;
        const plain = toolNameOf(`${server}_${name}`);
        const isTaken = Object.hasOwn(tools, plain) || Object.hasOwn(TOOLS, plain);
        tools[isTaken ? `${plain.slice(0, 57)}_${shortDigest(`${server} ${name}`).slice(0, 6)}` : plain] = {
          description,
          inputSchema: plainSchema(inputSchema),
          async call(input, toolContext) {
            const options = { signal: toolContext.signal, timeout: LONGEST_CALL_MS };
            const result = await client.callTool({ name, arguments: input }, options);
            return { [result.isError ? "error" : "output"]: textOf(result) };
          },
        };
      }
    }
    return await use(tools);
  } finally {
    await Promise.allSettled(clients.map(leave));
  }
}

function transportTo({ url, command = "", args, env }: McpServerSettings) {
  // A server has no sandbox, so it must not start among files that a model can write.
  const cwd = userConfigFolder();
  // The SDK passes on only a few harmless variables, so no key goes along.
  return url
    ? new StreamableHTTPClientTransport(new URL(url))
    : new StdioClientTransport({ command, args, env, cwd, stderr: "ignore" });
}

/** A server over HTTP keeps a session, and perhaps a browser, until it is told that the session is over. */
async function leave(client: Client): Promise<void> {
  const { transport } = client;
  const timer = setTimeout(() => void client.close(), LONGEST_CLOSE_MS);
  try {
    if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession();
  } finally {
    clearTimeout(timer);
    await client.close();
  }
}

/** Models' APIs refuse a whole request for one schema with no `properties`, or with a choice at its top. The server still checks each call. */
function plainSchema({ oneOf, anyOf, allOf, not: _, enum: __, ...schema }: JsonObject): Tool["inputSchema"] {
  const parts = [oneOf, anyOf, allOf, schema].flat().filter(isObject);
  return { ...schema, properties: Object.assign({}, ...parts.map((part) => objectAt(part, "properties"))) };
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return part.uri;
    return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type} left out]`;
  });
  const isOnlyStructured = structuredContent !== undefined && !content.some(({ type }) => type === "text");
  return [...parts, ...(isOnlyStructured ? [JSON.stringify(structuredContent)] : [])].join("\n");
}
