import type { Fault } from "../../core/chaos.ts";
import { clients } from "./clients.ts";
import { clock } from "./clock.ts";
import { cpu } from "./cpu.ts";
import { locale, timeZone, variable } from "./environment.ts";
import { file } from "./file.ts";
import { http } from "./http.ts";
import type { FaultKind } from "./kind.ts";
import { limit } from "./limit.ts";
import { signal } from "./signal.ts";
import { tcp } from "./tcp.ts";
import { tool } from "./tool.ts";

export const FAULTS: Record<string, FaultKind> = {
  tool,
  tcp,
  http,
  clients,
  signal,
  cpu,
  limit,
  variable,
  "time-zone": timeZone,
  locale,
  clock,
  file,
};

export function kindOf({ kind }: Fault): FaultKind {
  return FAULTS[kind] as FaultKind;
}
