import { join, normalize } from "node:path";
import { readText } from "../core/files.ts";
import { homeFolder } from "../core/home-folder.ts";
import { objectAt, parseObject } from "../core/json.ts";
import { fromPowerShell } from "../shell/powershell/translate.ts";
import type { ClientKind, HookEvent } from "./client.ts";
import { commonEvent, HOOK_TIMEOUT_S, nestedHooks, nestedReply, serverOf, textAt } from "./dialect.ts";

const PHASES = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PreToolUse: "before",
  PostToolUse: "after",
  PostToolUseFailure: "after",
  Stop: "stop",
} as const;
const TOOLS = {
  Bash: "shell",
  Monitor: "shell",
  PowerShell: "shell",
  Write: "edit",
  Edit: "edit",
  MultiEdit: "edit",
  NotebookEdit: "edit",
  Read: "read",
  Grep: "read",
  Glob: "read",
} as const;

export const claude: ClientKind = {
  title: "Claude Code",
  programs: ["claude"],
  markerFiles: [".claude", "CLAUDE.md"],
  headless: "claude -p --permission-mode acceptEdits --allowedTools Bash",
  contextFiles: ["CLAUDE.md", ".claude/CLAUDE.md"],
  parse(payload) {
    const event = commonEvent(payload, PHASES, TOOLS);
    if (event === undefined) return undefined;
    if (payload.tool_name === "PowerShell" && event.action?.kind === "shell")
      event.action.command = fromPowerShell(event.action.command);
    const response = objectAt(payload, "tool_response");
    // A command that was interrupted or sent to the background has not ended.
    const isUnfinished =
      payload.tool_name === "Monitor" ||
      payload.is_interrupt ||
      response.interrupted ||
      response.backgroundTaskId ||
      objectAt(payload, "tool_input").run_in_background;
    // Exit code 1 of grep, diff or test comes as a success, with an interpretation.
    const hasFailed = payload.hook_event_name === "PostToolUseFailure" || Boolean(response.returnCodeInterpretation);
    const failed = isUnfinished ? undefined : hasFailed;
    const output = [textAt(payload, "error"), textAt(response, "stdout"), textAt(response, "stderr")].join("\n");
    // A subagent has a context of its own.
    const session = [event.session, textAt(payload, "agent_id")].filter(Boolean).join(" ");
    const cwd = payload.hook_event_name === "PostToolUse" && !isUnfinished ? startingFolderOf(event) : event.cwd;
    return { ...event, cwd, session, outcome: { failed, output }, can: { advise: event.phase !== "stop", ask: true } };
  },
  encode: nestedReply,
  settingsEdits({ argv, hookLine }) {
    const tools = Object.keys(TOOLS).join("|");
    const events = {
      SessionStart: "",
      PreToolUse: tools,
      PostToolUse: "Bash|Write|Edit|MultiEdit",
      PostToolUseFailure: "Bash",
      Stop: "",
    };
    return [
      { path: ".claude/settings.json", format: "json", entries: nestedHooks(events, hookLine, HOOK_TIMEOUT_S) },
      { path: ".mcp.json", format: "json", values: [[["mcpServers", "dojo"], { type: "stdio", ...serverOf(argv) }]] },
    ];
  },
  trustStep: "Start it here, trust the folder, and accept the dojo server when it asks.",
  obstacle(root, read) {
    const shared = join(root, ".claude/settings.json");
    if (parseObject(readText(shared) ?? "{}") === undefined)
      return `it ignores ${shared}, which must be plain JSON, with no comment or trailing comma`;
    const files = [join(root, ".claude/settings.local.json"), shared, join(homeFolder(), ".claude/settings.json")];
    const deciding = files.find((path) => read(path)?.disableAllHooks !== undefined);
    return deciding && read(deciding)?.disableAllHooks ? `${deciding} sets disableAllHooks` : undefined;
  },
};

/** After `cd db && make`, the payload names the folder where the shell has ended up. */
function startingFolderOf({ cwd, action }: Pick<HookEvent, "cwd" | "action">): string {
  const [, target] = (action?.kind === "shell" && /^cd +([\w.][\w./-]*?)\/* *&&/.exec(action.command)) || [];
  const step = target && `/${normalize(target)}`;
  return step && cwd.endsWith(step) ? cwd.slice(0, -step.length) : cwd;
}
