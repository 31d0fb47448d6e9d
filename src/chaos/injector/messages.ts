import type { Chaos } from "../../core/chaos.ts";

/** What Dojo tells the fault injector, the process that puts faults on one run from inside its reality. */
export interface InjectorRequest {
  chaos: Chaos;
  seed: number;
  root: string;
  scratch: string;
  /** Beside loopback, where a proxy may forward to. */
  allowedHosts: string[];
}

export interface HealthCheckResult {
  name: string;
  passed: boolean;
  message: string;
}

/** What it tells Dojo. */
export interface InjectorReport {
  /** For each fault, in order. */
  fired: number[];
  healthChecks: HealthCheckResult[];
  /** The service that did not start. */
  unstarted?: string;
  /** The faults could not be put on as they were declared, so the run counts for nothing. */
  refusal?: { message: string; hint: string };
}
