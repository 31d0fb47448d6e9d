import { appendFileSync } from "node:fs";
import { join } from "node:path";

const patchOf = (path, text) => `*** Begin Patch\n*** Update File: ${path}\n@@\n-old\n+${text}\n*** End Patch`;

/** For each client: its names for the phases, and what its payloads hold for a command, an edit and a result. */
const DIALECTS = {
  claude: {
    events: { start: "SessionStart", before: "PreToolUse", after: "PostToolUse", stop: "Stop" },
    shell: "Bash",
    edit: (file_path, new_string) => ["Edit", { file_path, old_string: "old", new_string }],
    result: (exit, stdout) =>
      exit === 0
        ? { tool_response: { stdout, stderr: "", interrupted: false } }
        : { hook_event_name: "PostToolUseFailure", error: `Exit code ${exit}\n${stdout}` },
  },
  codex: {
    events: { start: "SessionStart", before: "PreToolUse", after: "PostToolUse", stop: "Stop" },
    shell: "Bash",
    edit: (path, text) => ["apply_patch", { command: patchOf(path, text) }],
    result(exit_code, tool_response, scratch) {
      const [id, transcript_path] = [crypto.randomUUID(), join(scratch, "rollout.jsonl")];
      const line = { type: "event_msg", payload: { type: "item_completed", item: { id, exit_code } } };
      appendFileSync(transcript_path, `${JSON.stringify(line)}\n`);
      return { tool_response, tool_use_id: id, transcript_path };
    },
  },
  gemini: {
    events: { start: "SessionStart", before: "BeforeTool", after: "AfterTool", stop: "AfterAgent" },
    shell: "run_shell_command",
    edit: (file_path, new_string) => ["replace", { file_path, old_string: "old", new_string }],
    result: (exit, output) => ({
      tool_response: {
        llmContent: `<untrusted_context>\nOutput: ${output}\n${exit ? `Exit Code: ${exit}\n` : ""}Process Group PGID: 7\n</untrusted_context>`,
      },
    }),
  },
  cursor: {
    events: { start: "sessionStart", before: "preToolUse", after: "postToolUse", stop: "stop" },
    always: { cursor_version: "2.0" },
    shell: "Shell",
    edit: (file_path, content) => ["Write", { file_path, content }],
    result: (exitCode, stdout) => ({ tool_output: JSON.stringify({ exitCode, stdout }) }),
  },
  hermes: {
    events: {
      start: "on_session_start",
      prompt: "pre_llm_call",
      before: "pre_tool_call",
      after: "post_tool_call",
      stop: "pre_verify",
    },
    shell: "terminal",
    edit: (path, text) => ["patch", { mode: "patch", patch: patchOf(path, text) }],
    result: (exit_code, output) => ({ extra: { status: "ok", result: JSON.stringify({ output, exit_code }) } }),
  },
  opencode: {
    events: {
      start: "session.created",
      before: "tool.execute.before",
      after: "tool.execute.after",
      stop: "session.idle",
    },
    shell: "bash",
    edit: (filePath, newString) => ["edit", { filePath, oldString: "old", newString }],
    result: (exit, output) => ({ tool_response: { output, exit } }),
  },
};

export const CLIENTS = Object.keys(DIALECTS);

/** Makes the payloads of one session. `scratch` is a folder for Codex's transcript. */
export function payloadsOf(client, cwd, scratch, session_id = "s1") {
  const { events, always, shell, edit, result } = DIALECTS[client];
  const event = (phase, more = {}) => ({ hook_event_name: events[phase], session_id, cwd, ...always, ...more });
  const tool = (phase, [tool_name, tool_input], more = {}) => event(phase, { tool_name, tool_input, ...more });
  return {
    event,
    command: (command) => tool("before", [shell, { command }]),
    ran: (command, exit = 0, output = "") => tool("after", [shell, { command }], result(exit, output, scratch)),
    edit: (phase, path, text) => tool(phase, edit(path, text)),
  };
}

/** Like `payloadsOf`, but each goes to the real hook, and gives what that printed. */
export function sessionOf(client, repo, session = "s1") {
  const send = (payload) => {
    const { status, stdout, stderr } = repo.dojo(["hook", client], {
      input: JSON.stringify(payload),
      env: { DOJO_DEBUG: "1" },
    });
    if (status !== 0 || stderr !== "") throw new Error(`The hook exited ${status}: ${stderr}`);
    return stdout;
  };
  const makers = Object.entries(payloadsOf(client, repo.root, repo.outside, session));
  return Object.fromEntries(makers.map(([name, make]) => [name, (...args) => send(make(...args))]));
}
