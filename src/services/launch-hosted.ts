import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { packageFile } from "../core/package-files.ts";
import type { Command } from "../core/result.ts";
import type { BoundedRun } from "../process/bounded.ts";
import { commandArgv } from "../shell/quote.ts";
import type { HostReport, HostRequest } from "./host-messages.ts";
import { nodeProgram } from "./node-program.ts";

const SCRIPT = "service-host.cjs";
/** For the host to stop the services. */
const STOPPING_MS = 35_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface HostedRun extends BoundedRun {
  /** The service that did not start. The command then never ran. */
  unstarted?: string;
}

/** Runs a command behind the host, whose script and request go in `folder`. Starting the services is no part of its time. */
export async function launchHosted(
  folder: string,
  request: HostRequest,
  command: Command,
  start: (hosted: { command: Command; timeoutMs: number }) => Promise<BoundedRun>,
): Promise<HostedRun> {
  const { services, reportPath } = request;
  const [script, requestPath] = [join(folder, SCRIPT), join(folder, "request.json")];
  const timeoutMs = Math.min(request.timeoutMs, LONGEST_TIMER_MS);
  mkdirSync(folder, { recursive: true });
  copyFileSync(packageFile(`dist/programs/${SCRIPT}`), script);
  writeFileSync(requestPath, JSON.stringify({ ...request, timeoutMs }));
  const run = await start({
    command: nodeProgram(script, requestPath, ...commandArgv(command)),
    timeoutMs: services.reduce((sum, { service }) => sum + service.ready_timeout, timeoutMs + STOPPING_MS),
  });
  const report = parseObject(readText(reportPath)) as HostReport | undefined;
  if (report?.starting !== null) return { ...run, unstarted: report?.starting ?? services[0]?.service.name };
  return {
    ...run,
    durationMs: report.durationMs ?? run.durationMs,
    ...(report.timedOut && { exitCode: null, timedOut: true }),
  };
}
