import type { Sweep } from "../core/chaos.ts";
import { DojoError } from "../core/errors.ts";
import { freshSeed } from "../stats/seeds.ts";
import { chooseArms } from "../trial/arms.ts";
import { buildSpec } from "../trial/build-spec.ts";
import { withContexts } from "../trial/context.ts";
import { sweepArms } from "../trial/stages/chaos-sweep.ts";
import { runFor } from "../trial/stages/index.ts";
import { withCheckout } from "../workspace/checkout.ts";
import type { TrialRequest } from "./run-trial.ts";

export interface SweepResult extends Sweep {
  fixtures: readonly string[];
  compared: { baseline: string; candidate: string };
  seed: number;
}

/** A sweep on its own. It measures, and gives no verdict. */
export function runSweep(request: TrialRequest): Promise<SweepResult> {
  return withCheckout(request.cwd, async (checkout) => {
    const [arms, ...rivals] = await chooseArms(checkout, request);
    const seed = request.seed ?? freshSeed();
    const spec = await buildSpec(checkout, arms, { ...request, seed, rivals: 1, foundTests: [] });
    const ranged = spec.fixtures?.ranged;
    if (ranged === undefined || rivals.length > 0) {
      const hint = "Write it as FROM..TO: dojo chaos sweep tcp-latency:env=DATABASE_URL,delay=0ms..5s";
      throw new DojoError("usage", "A sweep takes one candidate, and one parameter as a range.", hint);
    }
    const sweep = await withContexts(checkout, [spec], request, ([prepared]) => sweepArms(prepared, ranged, runFor));
    return {
      ...sweep,
      fixtures: request.chaos ?? [],
      compared: { baseline: arms.baseline.label, candidate: arms.candidate.label },
      seed,
    };
  });
}
