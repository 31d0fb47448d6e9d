import type { Service } from "../core/chaos.ts";

export interface HostedService {
  service: Service;
  port: number;
  data: string;
  /** It leaves nothing behind when it is killed. */
  isBuiltIn: boolean;
}

/** What Dojo tells the host, the process that starts one run's services inside its reality. */
export interface HostRequest {
  services: HostedService[];
  /** From the command's folder. */
  root: string;
  /** For the command alone, from when the services are ready. */
  timeoutMs: number;
  /** Later runs start from what this one leaves in the data folders. */
  keepsData: boolean;
  reportPath: string;
}

/** What it tells Dojo. */
export interface HostReport {
  /** The service that is not ready yet. Null once all are. */
  starting: string | null;
  timedOut?: boolean;
  /** Of the command alone. */
  durationMs?: number;
}
