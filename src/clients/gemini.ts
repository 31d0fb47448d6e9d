import { join } from "node:path";
import { homeFolder } from "../core/home-folder.ts";
import { objectAt } from "../core/json.ts";
import { isWithin } from "../core/paths.ts";
import type { ClientKind } from "./client.ts";
import { commonEvent, HOOK_TIMEOUT_S, nestedHooks, nestedReply, serverOf, textAt } from "./dialect.ts";

const PHASES = {
  SessionStart: "start",
  BeforeAgent: "prompt",
  BeforeTool: "before",
  AfterTool: "after",
  AfterAgent: "stop",
} as const;
const TOOLS = {
  run_shell_command: "shell",
  write_file: "edit",
  replace: "edit",
  read_file: "read",
  list_directory: "read",
} as const;

export const gemini: ClientKind = {
  title: "Gemini CLI",
  programs: ["gemini"],
  markerFiles: [".gemini", "GEMINI.md"],
  headless: "GEMINI_CLI_TRUST_WORKSPACE=true gemini --approval-mode yolo -p 'Do the task above.'",
  contextFiles: ["GEMINI.md"],
  parse(payload) {
    const event = commonEvent(payload, PHASES, TOOLS, ["dir_path"]);
    const response = objectAt(payload, "tool_response");
    const text = textAt(response, "llmContent");
    const hasEnded = /^Process Group PGID: /m.test(text) && !/^(?:Signal|Background PIDs): /m.test(text);
    const failed =
      /^Exit Code: [1-9]\d*\n(?:\w[\w ]*: .*\n)*Process Group/m.test(text) ||
      (hasEnded && !response.error ? false : undefined);
    const outcome = { failed, output: text.replace(/^Output: /m, "") };
    // Advice before a call never reaches its model, and asking hangs a headless run.
    return (
      event && { ...event, outcome, can: { advise: event.phase !== "before" && event.phase !== "stop", ask: false } }
    );
  },
  encode: (reply, payload) =>
    reply.stop ? { decision: "deny", reason: reply.stop.reason } : nestedReply(reply, payload),
  settingsEdits({ argv, hookLine }) {
    const events = {
      SessionStart: "",
      BeforeTool: "run_shell_command|write_file|replace",
      AfterTool: Object.keys(TOOLS).join("|"),
      AfterAgent: "",
    };
    const entries = nestedHooks(events, hookLine, HOOK_TIMEOUT_S * 1000);
    return [
      { path: ".gemini/settings.json", format: "json", entries, values: [[["mcpServers", "dojo"], serverOf(argv)]] },
    ];
  },
  trustStep:
    "Start it in the repository's root, not in a subfolder, and trust the folder. Headless, set GEMINI_CLI_TRUST_WORKSPACE=true: --skip-trust leaves the hooks off.",
  obstacle(root, read) {
    const files = [join(root, ".gemini/settings.json"), join(homeFolder(), ".gemini/settings.json")];
    const disabling = files.find((path) => objectAt(read(path), "hooksConfig").enabled === false);
    if (disabling) return `${disabling} turns hooks off`;
    // The rule for the nearest folder decides.
    const [nearest] = Object.entries(read(join(homeFolder(), ".gemini/trustedFolders.json")) ?? {})
      .filter(([folder, trust]) => isWithin(root, trust === "TRUST_PARENT" ? join(folder, "..") : folder))
      .sort(([a], [b]) => b.length - a.length);
    const isTrusted = nearest !== undefined && nearest[1] !== "DO_NOT_TRUST";
    return isTrusted || process.env.GEMINI_CLI_TRUST_WORKSPACE === "true" ? undefined : "it does not trust this folder";
  },
};
