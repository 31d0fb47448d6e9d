import { existsSync } from "node:fs";
import { join } from "node:path";
import { objectAt } from "../core/json.ts";
import type { ClientKind } from "./client.ts";
import { commonEvent, failedBy, HOOK_TIMEOUT_S, textAt } from "./dialect.ts";

const PHASES = {
  "session.created": "start",
  "session.compacted": "start",
  "tool.execute.before": "before",
  "tool.execute.after": "after",
  "session.idle": "stop",
} as const;
const TOOLS = { bash: "shell", edit: "edit", write: "edit", apply_patch: "patch", read: "read" } as const;

/** OpenCode has no command hooks, so a plugin hands its events over. Any error in a plugin blocks the tool. */
const pluginFor = (
  hookLine: string,
): string => `// Written by \`dojo connect\`. It hands OpenCode's events to Dojo's guard.
import { execFile } from "node:child_process";

const HOOK = ${JSON.stringify(hookLine)};

export const Dojo = async ({ client, directory }) => {
  const tell = (hook_event_name, session_id, more) =>
    new Promise((resolve, reject) => {
      const child = execFile("/bin/sh", ["-c", HOOK], { timeout: ${HOOK_TIMEOUT_S * 1000} }, (error, stdout) => (error ? reject(error) : resolve(stdout)));
      child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...more }));
    })
      .then(JSON.parse)
      .catch(() => ({}));
  // A session is also idle when the user has stopped it, and when a subagent has reported back.
  const askToGoOn = async (id) => {
    const path = { id };
    const last = (await client.session.messages({ path, query: { limit: 1 } })).data.at(-1).info;
    if (last.finish !== "stop" || last.error || (await client.session.get({ path })).data.parentID) return;
    const { goOn } = await tell("session.idle", id);
    // With no agent named, the default one would take over, with its own permissions.
    const { agent, variant, providerID, modelID } = last;
    const parts = [{ type: "text", text: goOn }];
    if (goOn) await client.session.prompt({ path, body: { agent, variant, model: { providerID, modelID }, parts } });
  };
  return {
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { deny } = await tell("tool.execute.before", sessionID, { tool_name: tool, tool_input: args });
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const tool_response = { output: result.output, exit: result.metadata?.exit };
      const { advice } = await tell("tool.execute.after", sessionID, { tool_name: tool, tool_input: args, tool_response });
      if (advice) result.output += \`\\n\\n\${advice}\`;
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id;
      if (type === "session.created") await tell(type, id);
      if (type === "session.compacted") await tell(type, id, { source: "compact" });
      if (type === "session.idle") await askToGoOn(id).catch(() => {});
    },
  };
};
`;

export const opencode: ClientKind = {
  title: "OpenCode",
  programs: ["opencode"],
  markerFiles: [".opencode", "opencode.json", "opencode.jsonc"],
  // Given as an argument, the prompt would reach the model with its quotes escaped.
  headless: "opencode run --auto",
  contextFiles: ["AGENTS.md"],
  parse(payload) {
    const event = commonEvent(payload, PHASES, TOOLS, ["workdir"]);
    const response = objectAt(payload, "tool_response");
    const outcome = { failed: failedBy(response.exit), output: textAt(response, "output") };
    return event && { ...event, outcome, can: { advise: event.phase === "after", ask: false } };
  },
  encode: ({ stop, advice, goOn }) => (stop || advice || goOn ? { deny: stop?.reason, advice, goOn } : undefined),
  settingsEdits: ({ argv, hookLine }, root) => [
    { path: ".opencode/plugins/dojo.js", format: "whole", text: pluginFor(hookLine) },
    {
      path: existsSync(join(root, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json",
      format: "json",
      // OpenCode writes this into a file that lacks it.
      blank: { $schema: "https://opencode.ai/config.json" },
      values: [[["mcp", "dojo"], { type: "local", command: [...argv, "mcp"], enabled: true }]],
    },
  ],
  trustStep: "Restart it, without --pure.",
};
