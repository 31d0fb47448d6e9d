/** The coding agents that dojo knows. */
export const CLIENTS = ["claude", "codex", "gemini", "cursor", "hermes", "opencode"] as const;
export type Client = (typeof CLIENTS)[number];

export const MCP_TOOLS = [
  "hardknock_run_trial",
  "hardknock_trial_status",
  "hardknock_lessons",
  "hardknock_propose_lesson",
  "hardknock_check_command",
] as const;
export type McpTool = (typeof MCP_TOOLS)[number];
