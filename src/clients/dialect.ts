import { resolve } from "node:path";
import { expandHome } from "../core/home.ts";
import { type JsonObject, objectAt } from "../core/json.ts";
import type { Action, FileEdit, HookEvent, KeyPath, Reply } from "./client.ts";

// What several clients' dialects have in common.

export const HOOK_TIMEOUT_S = 30;

export function textAt(object: JsonObject | undefined, ...keys: string[]): string {
  return keys.map((key) => object?.[key]).find((value) => typeof value === "string") ?? "";
}

/** Tells a tool's action by the shape of its input, given what kind of tool it is. */
export function actionOf(kind: Action["kind"] | "patch" | undefined, input: JsonObject): Action | undefined {
  const path = textAt(input, "file_path", "filePath", "notebook_path", "path", "dir_path");
  const patch = textAt(input, "patch", "patchText", "command");
  if (kind === "shell") return { kind, command: textAt(input, "command") };
  if (kind === "read") return { kind, paths: path ? [path] : [] };
  if (kind === "patch" || (kind === "edit" && patch.includes("*** Begin Patch")))
    return { kind: "edit", edits: editsInPatch(patch) };
  if (kind !== "edit") return undefined;
  const parts = Array.isArray(input.edits) ? input.edits.map((edit) => objectAt({ edit }, "edit")) : [input];
  const edits = parts.map((part) => ({
    path,
    written: textAt(part, "new_string", "newString", "content", "contents", "new_source"),
    replaced: textAt(part, "old_string", "oldString"),
  }));
  return { kind, edits: path ? edits : [] };
}

function editsInPatch(patch: string): FileEdit[] {
  const [, ...parts] = patch.split(/^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\r?$/m);
  const marked = (body: string, mark: string): string =>
    body
      .split("\n")
      .flatMap((line) => (line.startsWith(mark) ? [line.slice(1)] : []))
      .join("\n");
  return parts.flatMap((path, at) =>
    at % 2 === 0
      ? [{ path, written: marked(parts[at + 1] ?? "", "+"), replaced: marked(parts[at + 1] ?? "", "-") }]
      : [],
  );
}

/** The fields that most clients name alike. `folderKeys` are where a shell tool's input says where it runs. */
export function commonEvent(
  payload: JsonObject,
  phases: Record<string, HookEvent["phase"]>,
  tools: Record<string, Action["kind"] | "patch">,
  folderKeys: string[] = [],
): Omit<HookEvent, "can"> | undefined {
  const phase = phases[textAt(payload, "hook_event_name")];
  if (typeof phase !== "string") return undefined;
  const input = objectAt(payload, "tool_input");
  const action = actionOf(tools[textAt(payload, "tool_name")], input);
  return {
    phase,
    session: textAt(payload, "conversation_id", "session_id"),
    cwd: resolve(textAt(payload, "cwd"), action?.kind === "shell" ? expandHome(textAt(input, ...folderKeys)) : ""),
    action,
    forgot: /^(?:compact|clear)$/.test(textAt(payload, "source")),
    again: payload.stop_hook_active === true,
  };
}

/** The reply that Claude Code defined, and that Codex and in part Gemini read too. */
export function nestedReply({ stop, advice, goOn }: Reply, payload: JsonObject): JsonObject | undefined {
  if (goOn) return { decision: "block", reason: goOn };
  if (!stop && !advice) return undefined;
  const decision = stop && { permissionDecision: stop.decision, permissionDecisionReason: stop.reason };
  return {
    hookSpecificOutput: {
      hookEventName: payload.hook_event_name,
      ...decision,
      ...(advice && { additionalContext: advice }),
    },
  };
}

/** Each event with its matcher, or "" for none. */
export function nestedHooks(events: Record<string, string>, command: string, timeout: number): [KeyPath, unknown][] {
  return Object.entries(events).map(([event, matcher]) => [
    ["hooks", event],
    { ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout }] },
  ]);
}

export function serverOf([command, ...args]: readonly string[]): { command: string | undefined; args: string[] } {
  return { command, args: [...args, "mcp"] };
}

export function failedBy(exitCode: unknown): boolean | undefined {
  return typeof exitCode === "number" ? exitCode !== 0 : undefined;
}
