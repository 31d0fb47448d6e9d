/** The coding agents that dojo knows. */
export const CLIENTS = ["claude", "codex", "gemini", "cursor", "hermes", "opencode"] as const;
export type Client = (typeof CLIENTS)[number];
