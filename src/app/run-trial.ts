import type { RankedResult } from "../core/result.ts";
import { freshSeed } from "../stats/seeds.ts";
import { type ArmsRequest, chooseArms } from "../trial/arms.ts";
import { buildSpec, type TrialChoices } from "../trial/build-spec.ts";
import { type Cases, experiment } from "../trial/experiment.ts";
import { snapshotNotices } from "../trial/snapshot-notices.ts";
import type { RunOptions, TrialSpec } from "../trial/spec.ts";
import { type Checkout, withCheckout } from "../workspace/checkout.ts";

export interface TrialRequest extends ArmsRequest, TrialChoices, RunOptions {
  /** Workers run it. */
  remote?: { redisUrl: string | undefined };
  /** Sees each candidate's question before anything runs, and throws to refuse it. */
  vet?(checkout: Checkout, trial: TrialSpec): Promise<void>;
}

export async function runTrial(request: TrialRequest): Promise<RankedResult> {
  const conduct = request.remote
    ? (await import("../remote/run-on-workers.ts")).onWorkers(request.remote.redisUrl)
    : experiment;
  request.onProgress?.({ activity: "taking a snapshot" });
  return withCheckout(request.cwd, async (checkout) => {
    const [first, ...rivals] = await chooseArms(checkout, request);
    checkout.notices.push(...(await snapshotNotices(checkout, first)));
    const shared = { ...request, seed: request.seed ?? freshSeed(), rivals: rivals.length + 1 };
    const attempt = async (foundTests: string[]): Promise<RankedResult> => {
      const cases: Cases = [await buildSpec(checkout, first, { ...shared, foundTests })];
      for (const arms of rivals) cases.push(await buildSpec(checkout, arms, { ...shared, foundTests }));
      const isFirst = foundTests.length === 0;
      for (const trial of isFirst ? cases : []) await request.vet?.(checkout, trial);
      return conduct(checkout, cases, {
        ...request,
        newId: isFirst && rivals.length === 0 ? request.newId : undefined,
      });
    };
    const result = await attempt([]);
    const uncrossed = (result.candidates ?? [result]).flatMap((each) => each.uncrossed);
    return uncrossed.length === 0 ? result : attempt(uncrossed);
  });
}
