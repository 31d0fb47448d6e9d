import { join } from "node:path";
import { kindOf } from "../../chaos/faults/index.ts";
import type { ProbeResult } from "../../chaos/injector/messages.ts";
import { InjectorFiles } from "../../chaos/injector-files.ts";
import { removingAfterwards } from "../../chaos/leftovers.ts";
import { userSettings } from "../../config/user.ts";
import type { Chaos } from "../../core/chaos.ts";
import { packageFile } from "../../core/package-files.ts";
import type { Command } from "../../core/result.ts";
import type { Launch, RealityRun } from "../../reality/reality.ts";
import type { Slot } from "../../reality/slot.ts";
import { commandArgv } from "../../shell/quote.ts";

export interface RunWithFaults {
  run: RealityRun;
  /** How often each fault fired. */
  fired: number[];
  probes: ProbeResult[];
}

/** Runs a launch under the storm. With no command, only the services, loads and probes run. */
export async function runWithFaults(
  chaos: Chaos,
  slot: Slot,
  seed: number,
  launch: Omit<Launch, "command"> & {
    command: Command | undefined;
    extraPaths: Required<Exclude<Launch["extraPaths"], "none" | undefined>>;
  },
  run: (launch: Launch) => Promise<RealityRun>,
): Promise<RunWithFaults> {
  const kit = new InjectorFiles(packageFile("dist/probes"), join(slot.dir, "storm"));
  const allowedHosts = (userSettings().chaos_hosts ?? []).map((host) => host.toLowerCase());
  kit.arm({ chaos, seed, root: slot.root, allowedHosts });
  const { command, extraPaths, timeoutMs } = launch;
  const leftovers = chaos.calm ? [] : chaos.faults.flatMap((fault) => kindOf(fault).leftovers?.(kit.scratch) ?? []);
  const ran = await removingAfterwards(leftovers, () =>
    run({
      ...launch,
      command: kit.wrap(command === undefined ? [] : commandArgv(command)),
      timeoutMs: chaos.calm ? timeoutMs : Math.min(timeoutMs, chaos.limits.timeMs),
      extraPaths: { readable: [...extraPaths.readable, kit.folder], writable: [...extraPaths.writable, kit.scratch] },
    }),
  );
  const { fired, probes, unstarted } = kit.collect();
  return {
    // Under faults, a service that cannot start is a failure like any other.
    run: { ...ran, setupFailed: ran.setupFailed || (unstarted !== undefined && chaos.calm === true) },
    fired: chaos.faults.map((_, at) => fired[at] ?? 0),
    probes,
  };
}

export function describeFaults({ faults }: Chaos): string[] {
  return faults.map((fault) => kindOf(fault).describe(fault));
}
