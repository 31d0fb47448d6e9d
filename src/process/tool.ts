import { execa } from "execa";
import { interrupted } from "../core/errors.ts";

export interface ToolOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** Ends it in good order. */
  signal?: AbortSignal;
}

export interface ToolResult {
  /** Undefined when the program could not start or was killed. */
  exitCode: number | undefined;
  stdout: Buffer;
  stderr: string;
}

/** Runs one of Dojo's own helper programs to its end. The user's commands go through `runBounded`. */
export async function runTool(
  program: string,
  args: readonly string[],
  options: ToolOptions = {},
): Promise<ToolResult> {
  const result = await execa(program, args, {
    cwd: options.cwd,
    env: options.env ?? process.env,
    extendEnv: false,
    input: options.input ?? "",
    timeout: options.timeoutMs,
    cancelSignal: options.signal,
    killSignal: options.signal ? "SIGTERM" : "SIGKILL",
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
    reject: false,
  });
  if (result.signal === "SIGINT") throw interrupted();
  return {
    exitCode: result.exitCode,
    stdout: Buffer.from(result.stdout ?? []),
    stderr: Buffer.from(result.stderr ?? []).toString() || (result.originalMessage ?? ""),
  };
}
