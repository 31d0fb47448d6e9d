import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Capture } from "../process/capture.ts";
import type { HostedService, HostReport, HostRequest } from "./host-messages.ts";
import { isFree } from "./network.ts";
import { commandVariables } from "./node-program.ts";
import { RunningService } from "./running-service.ts";

// Runs inside a reality, in front of the command, so that the services share the run's sandbox and its end.

const COMMAND_GRACE_MS = 1000;
const SERVICE_GRACE_MS = 2000;
const SAVING_GRACE_MS = 30_000;

const [requestPath = "", ...argv] = process.argv.slice(2);
const request = JSON.parse(readFileSync(requestPath, "utf8")) as HostRequest;
const env = commandVariables();
const cwd = resolve(request.root);
const started: [HostedService, RunningService][] = [];

function report(news: HostReport): void {
  writeFileSync(request.reportPath, JSON.stringify(news));
}

/** Its output is held back, so that a server's log does not bury that of the tests. */
async function start(hosted: HostedService): Promise<boolean> {
  const { service, port, data } = hosted;
  report({ starting: service.name });
  // Whatever listens there would pass for the service.
  if (!(await isFree(port))) {
    console.log(`Another program has taken port ${port}.`);
    return false;
  }
  const log = new Capture();
  const output = new Writable({
    write(chunk: Buffer, _, done) {
      log.add(chunk);
      done();
    },
  });
  const launcher = () => ({ cwd, env: { ...env, PWD: cwd, DATA: data }, wrap: (words: string[]) => words });
  const running = new RunningService(service, port, launcher, { output });
  started.push([hosted, running]);
  const isReady = await running.start();
  if (!isReady) console.log(log.text());
  return isReady;
}

async function runCommand(): Promise<number> {
  report({ starting: null });
  const startedAt = performance.now();
  // The shell gives a missing program its usual exit code.
  const command = spawn("/bin/sh", ["-c", 'exec "$@"', "dojo", ...argv], { env, stdio: "inherit" });
  const exit = new Promise<number>((settle) =>
    command.once("exit", (code, signal) => settle(code ?? 128 + constants.signals[signal ?? "SIGKILL"])),
  );
  const code = await Promise.race([exit, sleep(request.timeoutMs)]);
  report({ starting: null, timedOut: code === undefined, durationMs: performance.now() - startedAt });
  if (code !== undefined) return code;
  // As Dojo itself ends a run.
  process.kill(0, "SIGTERM");
  await Promise.race([exit, sleep(COMMAND_GRACE_MS)]);
  return 1;
}

async function main(): Promise<number> {
  try {
    for (const hosted of request.services) if (!(await start(hosted))) return 1;
    return await runCommand();
  } finally {
    const graceMs = request.keepsData ? SAVING_GRACE_MS : SERVICE_GRACE_MS;
    for (const [{ isBuiltIn }, { program }] of started.toReversed())
      await program.end(isBuiltIn && !request.keepsData ? "SIGKILL" : "SIGTERM", graceMs);
  }
}

// The command gets the same signal, and its end is this program's.
process.on("SIGTERM", () => undefined);
main().then((code) => process.stdout.write("", () => process.exit(code)));
