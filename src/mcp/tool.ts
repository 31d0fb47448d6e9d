import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  type McpServer,
  type ServerContext,
  type ToolAnnotations,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { DojoError } from "../core/errors.ts";
import { objectAt } from "../core/json.ts";
import type { Actor } from "../core/records.ts";
import { listSome } from "../core/words.ts";
import { folderInWorktrees } from "../git/worktrees.ts";
import { failureReply } from "./replies.ts";
import type { RunningTrial } from "./running-trial.ts";

/** Gemini CLI offers its model this argument on every tool, and passes it on. */
const CLIENTS_OWN_ARGUMENT = "wait_for_previous";
const LONGEST_NAME = 100;
const CWD = z
  .string()
  .optional()
  .describe("The absolute path of the folder that you work in. Always give it if you are in a Git worktree");

interface Session {
  cwd: string;
  trials: Map<string, RunningTrial>;
}

export type Register = (server: McpServer, name: string, session: Session) => void;

export function tool<Shape extends z.ZodRawShape>(
  { input, ...about }: { title: string; description: string; annotations: ToolAnnotations; input: Shape },
  call: (
    args: z.output<z.ZodObject<Shape>>,
    session: Session & { agent: Actor; namesFolder: boolean },
    context: ServerContext,
  ) => Promise<CallToolResult>,
): Register {
  // Some providers refuse a schema with `additionalProperties`.
  const shape = { ...input, cwd: CWD };
  const inputSchema: z.ZodObject = z.looseObject(shape).meta({ additionalProperties: undefined });
  return (server, name, session) =>
    server.registerTool(name, { ...about, inputSchema }, async (args, context) => {
      try {
        refuseUnknown(Object.keys(args), Object.keys(shape));
        const agent = callerOf(server, context);
        // A client keeps its server in the folder where it started, wherever the agent has gone since.
        const given = CWD.parse(args.cwd) || undefined;
        const cwd = given === undefined ? session.cwd : await folderInWorktrees(session.cwd, given);
        const caller = { ...session, cwd, agent, namesFolder: given !== undefined };
        return await call(args as z.output<z.ZodObject<Shape>>, caller, context);
      } catch (error) {
        return failureReply(error);
      }
    });
}

/** Were a misnamed diff dropped, the verdict would be that of the working tree. */
function refuseUnknown(given: string[], known: string[]): void {
  const unknown = given.filter((key) => !known.includes(key) && key !== CLIENTS_OWN_ARGUMENT);
  if (unknown.length > 0)
    throw new DojoError("usage", `This tool does not take ${listSome(unknown)}.`, `It takes ${known.join(", ")}.`);
}

/** From protocol 2026-07-28 a client names itself in each request, and before that only at the start. */
function callerOf({ server }: McpServer, { mcpReq }: ServerContext): Actor {
  const name = objectAt(mcpReq.envelope, CLIENT_INFO_META_KEY).name ?? server.getClientVersion()?.name;
  return { kind: "agent", name: String(name || "an MCP client").slice(0, LONGEST_NAME) };
}
