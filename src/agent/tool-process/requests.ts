/** What the built-in proposer asks of the process that runs its tools. Each is one line of JSON. */
export type ToolProcessRequest =
  | { op: "run"; command: string; timeoutMs: number; input?: string }
  | { op: "read"; path: string }
  /** With `old`, replaces that text. Without, writes the whole file. */
  | { op: "edit"; path: string; old: string | undefined; text: string };

export interface ToolProcessReply {
  failed: boolean;
  text: string;
  exitCode?: number | null;
  /** Of the command itself. */
  durationMs?: number;
}
