import type { Side } from "./cells.ts";
import type { Verdict } from "./result.ts";

export interface Limits {
  /** For one run, unless the trial's own timeout is shorter. */
  timeMs: number;
  /** For each fault in one run. */
  faults: number;
  /** Open at once, through one proxy or from one load. */
  connections: number;
  /** Through all proxies and loads in one run. */
  bytes: number;
}

export interface Service {
  name: string;
  start: string;
  /** A path that answers below 500, a line of output, a command: all that are given. With none, its port being open. */
  ready_path?: string;
  ready_line?: string;
  ready_command?: string;
  ready_timeout: number;
  /** Variables for all that starts after it. */
  exports: Record<string, string>;
  /** No fault is put on it. */
  calm: boolean;
}

/** Its other keys depend on its kind. */
export interface Fault {
  kind: string;
  [key: string]: unknown;
}

/** Some fixtures, composed and with their parameters filled in. */
export interface Chaos {
  /** As they would be typed. */
  fixtures: string[];
  services: Service[];
  faults: Fault[];
  limits: Limits;
  /** This is the control: the services and probes run, and no fault. */
  calm?: boolean;
}

/** A control with no service to start is a plain run. */
export function needsInjector(chaos: Chaos | undefined): chaos is Chaos {
  return chaos !== undefined && (!chaos.calm || chaos.services.length > 0);
}

export interface FaultCount {
  fault: string;
  fired: Record<Side, number>;
}

export interface Probe {
  value: number;
  passed: boolean;
}

export interface ArmSweep {
  shape: "holds" | "fails" | "fails-from" | "fails-up-to" | "unreached" | "unfinished";
  /** The failing value next to one that passes. */
  breaksAt: number | null;
  /** One value both passed and failed, so the point is an estimate. */
  noisy: boolean;
  probes: Probe[];
}

export interface Range {
  parameter: string;
  from: number;
  to: number;
  step: number;
  /** Of the numbers: "ms", "B" or none. */
  unit: string;
}

export interface Sweep extends Range {
  baseline: ArmSweep;
  candidate: ArmSweep;
}

/** What a trial under chaos found beside its verdict. */
export interface ChaosOutcome {
  /** The fixtures as they were asked for, with any range. */
  asked: string[];
  faults: FaultCount[];
  /** What each probe said in each side's last run. */
  probes: { name: string; said: Partial<Record<Side, string>> }[];
  control: { id: string; verdict: Verdict; reason: string };
  sweep: Sweep | null;
}

/** Whether the sweep tells where the arm passes. */
export function isSettled({ shape }: ArmSweep): boolean {
  return shape !== "unreached" && shape !== "unfinished";
}

export function describeAmount(value: number, unit: string): string {
  return `${value.toLocaleString("en")}${unit && ` ${unit}`}`;
}

/** "fails from 180 ms" */
export function describeBreak({ shape, breaksAt, noisy }: ArmSweep, unit: string): string {
  const point = `${noisy ? "about " : ""}${describeAmount(breaksAt ?? 0, unit)}`;
  return {
    holds: "holds over the whole range",
    fails: "fails over the whole range",
    unreached: "passes, but some fault never fired",
    unfinished: "was not swept within the budget",
    "fails-from": `fails from ${point}`,
    "fails-up-to": `fails up to ${point}`,
  }[shape];
}

export function describeSweep({ parameter, from, to, unit, baseline, candidate }: Sweep): string {
  const range = `${parameter} from ${describeAmount(from, unit)} to ${describeAmount(to, unit)}`;
  return `${range}: baseline ${describeBreak(baseline, unit)}, candidate ${describeBreak(candidate, unit)}`;
}
