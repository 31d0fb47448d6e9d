import type { Cell, Side } from "../core/cells.ts";
import type { Observation } from "../core/evidence.ts";
import type { Command, Isolation } from "../core/result.ts";
import type { RunScope } from "../core/run-scope.ts";
import type { TestId } from "../core/test-id.ts";
import type { Launch, RealityRun } from "../reality/reality.ts";

/** One run of the trial's command on one tree. */
export interface RunRequest {
  side: Side;
  tree: string;
  pairSeed: number;
  timeoutMs: number;
  /** Absent for a whole run. With no unit in it, the command is not started. */
  scope?: RunScope;
  /** The steps before the tests may be left out, if an earlier run of the tree has been through them. */
  mayResume?: boolean;
  /** The tree's last run was discarded, and the reality now holds other files for it. */
  isRetry?: boolean;
  /** In place of the trial's own. It runs at the root unless `folder` is given. */
  command?: Command;
  folder?: string;
  /** In place of the tier that is in force. */
  isolation?: Isolation;
  /** The probes are left out, so only TAP or JUnit can name tests. */
  withoutProbes?: boolean;
  /** No test's result is collected. */
  byExitCode?: boolean;
  /** A fixture's services run, but none of its faults or health checks. */
  withoutFaults?: boolean;
  /** Outside paths that a sandbox shows to this run alone. */
  reveals?: readonly string[];
  /** Adds files to the reality, given its root, after `setup` and before the command. They are no known units. */
  addFiles?(root: string): void;
  /** The name of a number to read from the output. */
  metricName?: string;
  /** Starts the process in a way of its own, through `start`. */
  wrapLaunch?(launch: CommandLaunch, start: (launch: Launch) => Promise<RealityRun>): Promise<RealityRun>;
}

export interface CommandLaunch extends Launch {
  extraPaths: { readable: string[]; writable: string[] };
}

export interface RunOutcome {
  observation: Observation;
  /** Why each failing test failed, not yet redacted. */
  messages: ReadonlyMap<TestId, string>;
  /** The processes whose logs are stored, the command's own first. Empty if the command was not started. */
  processes: LoggedProcess[];
}

export interface LoggedProcess {
  run: RealityRun;
  passed: boolean;
  /** Where it is filed, if not under the cell that was asked for. */
  cell?: Cell;
}

export type Run = (request: RunRequest) => Promise<RunOutcome>;
