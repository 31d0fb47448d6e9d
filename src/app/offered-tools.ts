import { checkoutSettings } from "../config/load.ts";
import { userSettings } from "../config/user.ts";
import { MCP_TOOLS, type McpTool } from "../core/clients.ts";
import { findRepository } from "../git/repository.ts";

/** The tools that both the repository's settings and the user's own allow. A client may start the server in any folder. */
export async function offeredTools(cwd: string): Promise<McpTool[]> {
  const repository = await findRepository(cwd).catch(() => undefined);
  const lists = [repository && checkoutSettings(repository.root).mcp_tools, userSettings().mcp_tools];
  return MCP_TOOLS.filter((name) => lists.every((list) => list?.includes(name) ?? true));
}
