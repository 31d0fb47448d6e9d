import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import { homeFolder } from "../core/home-folder.ts";
import { objectAt, parseObject } from "../core/json.ts";
import { isWithin } from "../core/paths.ts";
import type { ClientKind } from "./client.ts";
import { commonEvent, failedBy, HOOK_TIMEOUT_S, nestedHooks, nestedReply, serverOf, textAt } from "./dialect.ts";

const PHASES = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PreToolUse: "before",
  PostToolUse: "after",
  Stop: "stop",
} as const;
const TOOLS = { Bash: "shell", apply_patch: "patch" } as const;
const TRANSCRIPT_TAIL_BYTES = 4 * 1024 * 1024;

export const codex: ClientKind = {
  title: "Codex",
  programs: ["codex"],
  markerFiles: [".codex"],
  headless: "codex exec -s workspace-write -",
  contextFiles: ["AGENTS.md"],
  parse(payload) {
    const event = commonEvent(payload, PHASES, TOOLS);
    if (event === undefined) return undefined;
    const ranCommand = event.phase === "after" && event.action?.kind === "shell";
    const failed = ranCommand
      ? failedBy(exitCodeIn(textAt(payload, "transcript_path"), textAt(payload, "tool_use_id")))
      : undefined;
    // Told to ask, Codex runs the command.
    return {
      ...event,
      outcome: { failed, output: textAt(payload, "tool_response") },
      can: { advise: event.phase !== "stop", ask: false },
    };
  },
  encode: nestedReply,
  settingsEdits({ argv, hookLine }) {
    const tools = Object.keys(TOOLS).join("|");
    return [
      {
        path: ".codex/hooks.json",
        format: "json",
        entries: nestedHooks(
          { SessionStart: "", PreToolUse: tools, PostToolUse: tools, Stop: "" },
          hookLine,
          HOOK_TIMEOUT_S,
        ),
      },
      { path: ".codex/config.toml", format: "toml", table: ["mcp_servers", "dojo"], value: serverOf(argv) },
    ];
  },
  trustStep:
    "Start it here and trust the project, then review Dojo's hooks in /hooks. Until then it skips them silently.",
  obstacle(root, read) {
    const path = join(process.env.CODEX_HOME ?? join(homeFolder(), ".codex"), "config.toml");
    const projects = objectAt(read(path), "projects");
    const isTrusted = Object.keys(projects).some(
      (folder) => isWithin(root, folder) && objectAt(projects, folder).trust_level === "trusted",
    );
    return isTrusted ? undefined : `${path} does not trust this project`;
  },
};

/** The payload has no exit code. The transcript does, in a format that may change. */
function exitCodeIn(transcript: string, call: string): unknown {
  const file = transcript && call ? ifPresent(() => openSync(transcript, "r")) : undefined;
  if (file === undefined) return undefined;
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.allocUnsafe(Math.min(size, TRANSCRIPT_TAIL_BYTES));
    const lines = tail.toString("utf8", 0, readSync(file, tail, 0, tail.length, size - tail.length)).split("\n");
    const items = lines
      .filter((line) => line.includes(call) && line.includes("item_completed"))
      .map((line) => objectAt(objectAt(parseObject(line), "payload"), "item"));
    return items.findLast(({ id }) => id === call)?.exit_code;
  } finally {
    closeSync(file);
  }
}
