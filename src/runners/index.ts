import type { Call } from "../shell/calls.ts";
import * as registry from "./registry.ts";
import type { Runner } from "./runner.ts";

export const RUNNERS: readonly Runner[] = Object.values(registry);

/** The runners that any of the calls starts. */
export function runnersOf(calls: readonly Call[]): Runner[] {
  return RUNNERS.filter((runner) => calls.some((call) => runner.matches(call)));
}

/** Whether a call starts a test runner of the named ecosystem. */
export function startsRunnerOf(ecosystem: string, call: Call): boolean {
  return runnersOf([call]).some((runner) => runner.ecosystem === ecosystem);
}
