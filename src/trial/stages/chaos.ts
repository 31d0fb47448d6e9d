import type { Chaos, ChaosOutcome } from "../../core/chaos.ts";
import type { TrialResult } from "../../core/result.ts";
import { underControl } from "../../verdict/chaos-control.ts";
import type { Runner } from "../runner.ts";

/** What was done before the faults were put on. */
export interface Prelude extends Pick<ChaosOutcome, "sweep" | "asked"> {
  control: TrialResult;
}

export async function withStorm(
  own: TrialResult,
  chaos: Chaos,
  { control, ...rest }: Prelude,
  { fired, probesSaid }: Runner,
): Promise<TrialResult> {
  const { describeFaults } = await import("./chaos-faults.ts");
  const faults = describeFaults(chaos).map((fault, at) => ({
    fault,
    fired: { old: fired.old[at] ?? 0, new: fired.new[at] ?? 0 },
  }));
  const { id, verdict, reason } = control;
  const notices = [...own.notices, ...control.notices.filter(({ code }) => code === "both-failed")];
  return {
    ...own,
    ...underControl(own, control, faults),
    notices,
    storm: {
      ...rest,
      faults,
      probes: [...probesSaid].map(([name, said]) => ({ name, said })),
      control: { id, verdict, reason },
    },
  };
}
