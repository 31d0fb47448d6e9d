import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Duplex, Readable } from "node:stream";
import { interrupted } from "../core/errors.ts";
import { Capture } from "./capture.ts";
import { SUPERVISOR } from "./supervisor.ts";

export interface Bounds {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Sees all of the output, before it is capped. */
  onOutput?(chunk: Buffer): void;
}

export interface BoundedRun {
  /** Null when the run was ended from outside. */
  exitCode: number | null;
  timedOut: boolean;
  durationMs: number;
  /** Both streams in order, capped, and not yet redacted. */
  output: string;
}

/** Time for a command's own clean-up, such as removing its lock file, between SIGTERM and SIGKILL. */
const GRACE_MS = 1000;
/** An untraceable process may hold the output open for ever. */
const DRAIN_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs a command with closed input and capped output. Nothing that it starts outlives it, or outlives Dojo. */
export async function runBounded(argv: readonly string[], bounds: Bounds): Promise<BoundedRun> {
  if (bounds.signal?.aborted) throw interrupted();
  const mark = `DOJO_RUN_${randomBytes(8).toString("hex")}`;
  const startedAt = performance.now();
  const supervisor = spawn("/bin/sh", ["-c", SUPERVISOR, "dojo", mark, ...argv], {
    cwd: bounds.cwd,
    env: bounds.env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore", "pipe"],
  });
  await once(supervisor, "spawn");
  const output = supervisor.stdout as Readable;
  const controlPipe = supervisor.stdio[3] as Duplex;

  const capture = new Capture();
  output.on("data", (chunk: Buffer) => {
    capture.add(chunk);
    bounds.onOutput?.(chunk);
  });
  const drained = new Promise<void>((resolve) => output.once("close", resolve));
  const exited = lineFrom(controlPipe, /^exit (\d+)$/m);
  const swept = lineFrom(controlPipe, /^(swept)$/m);

  const inTime = await within(exited, bounds.timeoutMs, bounds.signal);
  const durationMs = performance.now() - startedAt;
  if (!inTime) {
    signalGroup(supervisor.pid, "SIGTERM");
    await within(exited, GRACE_MS);
  }
  controlPipe.write("\n");
  await within(swept, 10 * GRACE_MS);
  await within(drained, DRAIN_MS);
  signalGroup(supervisor.pid, "SIGKILL");
  output.destroy();
  controlPipe.destroy();

  if (bounds.signal?.aborted) throw interrupted();
  const status = inTime ? await exited : undefined;
  return {
    exitCode: status === undefined ? null : Number(status),
    timedOut: !inTime,
    durationMs,
    output: capture.text(),
  };
}

/** Resolves with the line's first group, or with undefined if the pipe breaks first. */
function lineFrom(controlPipe: Duplex, line: RegExp): Promise<string | undefined> {
  return new Promise((resolve) => {
    let received = "";
    controlPipe.on("data", (chunk: Buffer) => {
      received += chunk;
      const match = line.exec(received);
      if (match) resolve(match[1]);
    });
    controlPipe.on("error", () => resolve(undefined));
    controlPipe.on("close", () => resolve(undefined));
  });
}

function within(event: Promise<unknown>, limitMs: number, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (happened: boolean): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(happened);
    };
    const giveUp = (): void => finish(false);
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : Math.min(limitMs, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", giveUp);
    event.then(() => finish(true));
  });
}

function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (leader !== undefined) process.kill(-leader, signal);
  } catch {
    // The group has already ended.
  }
}
