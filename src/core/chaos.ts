import type { infer as Infer } from "zod/mini";
import type * as schema from "./result-schema.ts";

export interface ChaosLimits {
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

/** An entry of the `services` setting. One with no start line is built in. */
export type ServiceSetting = Omit<Service, "start"> & { start?: string };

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
  limits: ChaosLimits;
  /** This is the control: the services and health checks run, and no fault. */
  calm?: boolean;
}

/** A control with no service to start is a plain run. */
export function needsInjector(chaos: Chaos | undefined): chaos is Chaos {
  return chaos !== undefined && (!chaos.calm || chaos.services.length > 0);
}

export type FaultCount = Infer<typeof schema.faultCount>;
export type SweepSample = ArmSweep["probes"][number];
export type ArmSweep = Infer<typeof schema.armSweep>;
export type SweepRange = Infer<typeof schema.sweepRange>;
export type Sweep = Infer<typeof schema.sweep>;
export type ChaosOutcome = Infer<typeof schema.chaosOutcome>;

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
