import { join } from "node:path";
import { homeFolder } from "../core/home-folder.ts";
import { isObject, objectAt, parseObject } from "../core/json.ts";
import { commandLine } from "../shell/quote.ts";
import type { ClientKind, KeyPath } from "./client.ts";
import { commonEvent, failedBy, HOOK_TIMEOUT_S, serverOf, textAt } from "./dialect.ts";

const PHASES = {
  on_session_start: "start",
  pre_llm_call: "prompt",
  pre_tool_call: "before",
  post_tool_call: "after",
  pre_verify: "stop",
} as const;
const TOOLS = { terminal: "shell", write_file: "edit", patch: "edit", read_file: "read" } as const;

const home = (): string => process.env.HERMES_HOME ?? join(homeFolder(), ".hermes");

export const hermes: ClientKind = {
  title: "Hermes Agent",
  programs: ["hermes"],
  markerFiles: [".hermes", ".hermes.md", "HERMES.md"],
  headless: 'hermes --accept-hooks -z "$(cat)"',
  contextFiles: [".hermes.md", "AGENTS.md"],
  isGlobal: true,
  parse(payload) {
    const event = commonEvent(payload, PHASES, TOOLS, ["workdir"]);
    const extra = objectAt(payload, "extra");
    const result = parseObject(textAt(extra, "result"));
    // A command that goes on in the background gets a session, and exit code 0.
    const isUnfinished = extra.status === "blocked" || result?.session_id !== undefined;
    const outcome = {
      failed: isUnfinished ? undefined : failedBy(result?.exit_code),
      output: textAt(result, "output"),
    };
    // Its shell hooks can add context only once a turn, so advice waits for that.
    return event && { ...event, outcome, can: { advise: event.phase === "prompt", ask: false } };
  },
  encode({ stop, advice, goOn }) {
    const reason = stop?.reason ?? goOn;
    return reason ? { decision: "block", reason } : advice ? { context: advice } : undefined;
  },
  settingsEdits({ argv }) {
    // It splits the command into words and uses no shell.
    const hook = { command: commandLine([...argv, "hook", "hermes"]), timeout: HOOK_TIMEOUT_S };
    const matcher = Object.keys(TOOLS).join("|");
    const entries = Object.keys(PHASES).map((event): [KeyPath, unknown] => [
      ["hooks", event],
      event.endsWith("tool_call") ? { matcher, ...hook } : hook,
    ]);
    return [
      {
        path: join(home(), "config.yaml"),
        format: "yaml",
        entries,
        values: [[["mcp_servers", "dojo"], serverOf(argv)]],
      },
    ];
  },
  trustStep:
    "Start it on a terminal and accept each hook, or pass --accept-hooks. Its settings are yours and not the project's, so they hold in every folder.",
  obstacle(_, read) {
    const { approvals } = read(join(home(), "shell-hooks-allowlist.json")) ?? {};
    const isApproved =
      Array.isArray(approvals) &&
      approvals.some(
        (each) => isObject(each) && each.event === "pre_tool_call" && textAt(each, "command").endsWith(" hook hermes"),
      );
    const acceptsAll =
      read(join(home(), "config.yaml"))?.hooks_auto_accept === true || process.env.HERMES_ACCEPT_HOOKS === "1";
    return isApproved || acceptsAll ? undefined : "it has not accepted Dojo's hooks";
  },
};
