import { resolve } from "node:path";
import { type JsonObject, parseObject } from "../core/json.ts";
import type { ClientKind, KeyPath } from "./client.ts";
import { actionOf, commonEvent, failedBy, HOOK_TIMEOUT_S, serverOf, textAt } from "./dialect.ts";

const PHASES = {
  sessionStart: "start",
  preToolUse: "before",
  beforeShellExecution: "before",
  postToolUse: "after",
  postToolUseFailure: "after",
  stop: "stop",
} as const;
const TOOLS = { Shell: "shell", Write: "edit", Delete: "edit", Read: "read" } as const;

export const cursor: ClientKind = {
  title: "Cursor",
  programs: ["cursor", "cursor-agent"],
  markerFiles: [".cursor", ".cursorrules"],
  headless: 'cursor-agent -p --force --trust --approve-mcps "$(cat)"',
  contextFiles: ["AGENTS.md"],
  parse(payload) {
    const name = nameOf(payload);
    const [root] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
    const cwd = resolve(typeof root === "string" ? root : "", textAt(payload, "cwd"));
    const event = commonEvent({ ...payload, hook_event_name: name, cwd }, PHASES, TOOLS, ["working_directory"]);
    if (event === undefined) return undefined;
    const result = parseObject(textAt(payload, "tool_output"));
    const failed =
      name === "postToolUseFailure"
        ? (payload.failure_type ?? "error") === "error" || undefined
        : failedBy(result?.exitCode);
    const output = [
      textAt(payload, "error_message"),
      textAt(result, "stdout", "output"),
      textAt(result, "stderr"),
    ].join("\n");
    return {
      ...event,
      action: name === "beforeShellExecution" ? actionOf("shell", payload) : event.action,
      outcome: { failed, output },
      again: Number(payload.loop_count) > 0 || (name === "stop" && (payload.status ?? "completed") !== "completed"),
      // Told to ask, Cursor runs the command in some of its modes.
      can: { advise: name === "sessionStart" || name === "postToolUse", ask: false },
    };
  },
  encode({ stop, advice, goOn }) {
    if (stop) return { permission: "deny", agent_message: stop.reason, user_message: stop.reason };
    if (goOn) return { followup_message: goOn };
    // Some versions take silence for a refusal, and "allow" could skip the user's own prompt.
    return advice ? { additional_context: advice } : {};
  },
  settingsEdits({ argv, hookLine }) {
    const command = hookLine.replace(/true$/, "echo {}");
    const entry = (event: string, matcher?: string): [KeyPath, unknown] => [
      ["hooks", event],
      { command, ...(matcher && { matcher }), timeout: HOOK_TIMEOUT_S },
    ];
    const entries = [
      ...["sessionStart", "beforeShellExecution", "stop"].map((event) => entry(event)),
      entry("preToolUse", "Write|Delete"),
      entry("postToolUse", Object.keys(TOOLS).join("|")),
      entry("postToolUseFailure", "Shell"),
    ];
    return [
      { path: ".cursor/hooks.json", format: "json", required: { version: 1 }, entries },
      {
        path: ".cursor/mcp.json",
        format: "json",
        values: [[["mcpServers", "dojo"], { type: "stdio", ...serverOf(argv) }]],
      },
    ];
  },
  trustStep: "Trust the workspace, and enable the dojo server. In its CLI: agent mcp enable dojo",
};

/** Through Claude Code's settings, the events may come under that client's names. */
function nameOf(payload: JsonObject): string {
  return textAt(payload, "hook_event_name").replace(/^./, (letter) => letter.toLowerCase());
}
