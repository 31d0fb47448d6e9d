import type { JsonObject } from "../core/json.ts";

export interface FileEdit {
  path: string;
  written: string;
  /** What the edit takes out, where the tool tells. */
  replaced: string;
}

export type Action =
  { kind: "shell"; command: string } | { kind: "edit"; edits: FileEdit[] } | { kind: "read"; paths: string[] };

/** What a hook is told, in no client's dialect. */
export interface HookEvent {
  phase: "start" | "prompt" | "before" | "after" | "stop";
  session: string;
  /** Where the tool runs. */
  cwd: string;
  action?: Action;
  /** After a command. `failed` is undefined where the client does not tell. */
  outcome?: { failed: boolean | undefined; output: string };
  /** The agent has lost what it was told, as after its history was compacted. */
  forgot?: boolean;
  /** This stop follows one that a hook refused. */
  again?: boolean;
  /** What a reply to this event can do. */
  can: { advise: boolean; ask: boolean };
}

/** An empty one is no opinion. There is no way to say "allow", so the client's own permissions always apply. */
export interface Reply {
  stop?: { decision: "ask" | "deny"; reason: string };
  advice?: string;
  /** Why the agent should not stop yet. */
  goOn?: string;
}

/** How this installation of Dojo is started. */
export interface DojoCommand {
  argv: string[];
  /** A shell line that runs the hook, and exits 0 whatever happens. */
  hookLine: string;
}

export type KeyPath = string[];

/** What `dojo connect` puts into one file. A path is from the root, or absolute. */
export type SettingsEdit = { path: string } & (
  | {
      format: "json" | "yaml";
      values?: [KeyPath, unknown][];
      entries?: [KeyPath, unknown][];
      /** Keys without which the client refuses the file. */
      required?: JsonObject;
      /** What else a file may hold and still count as empty. */
      blank?: JsonObject;
    }
  | { format: "toml"; table: KeyPath; value: JsonObject }
  | { format: "whole"; text: string }
);

export interface ClientKind {
  title: string;
  /** Its programs. One on PATH shows that it is installed, and so does a marker file in the repository. */
  programs: string[];
  markerFiles: string[];
  /** Those that it reads by itself at the start. */
  contextFiles: string[];
  /** Its hooks fire in every folder, so they must leave a repository that does not use Dojo alone. */
  isGlobal?: boolean;
  /** Undefined for an event that is of no interest. */
  parse(payload: JsonObject): HookEvent | undefined;
  /** Undefined prints nothing. */
  encode(reply: Reply, payload: JsonObject): JsonObject | undefined;
  settingsEdits(launch: DojoCommand, root: string): SettingsEdit[];
  /** A shell line that has it do one task unattended, with the prompt on standard input. */
  headless: string;
  /** What the user must still do before its hooks run. */
  trustStep: string;
  /** What its own settings show to be keeping the hooks from running. */
  obstacle?(root: string, read: (path: string) => JsonObject | undefined): string | undefined;
}
