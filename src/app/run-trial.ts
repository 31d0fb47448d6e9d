import type { RankedResult } from "../core/result.ts";
import { type LocalTrialRequest, runTrialIn } from "../trial/run.ts";
import { withCheckout } from "../workspace/checkout.ts";

export interface TrialRequest extends LocalTrialRequest {
  /** Workers run it. */
  remote?: { redisUrl: string | undefined };
}

export async function runTrial(request: TrialRequest): Promise<RankedResult> {
  const onWorkers = request.remote && (await import("../remote/run-on-workers.ts")).onWorkers(request.remote.redisUrl);
  request.onProgress?.({ activity: "taking a snapshot" });
  return withCheckout(request.cwd, (checkout) => runTrialIn(checkout, request, onWorkers));
}
