import { findBreak } from "../../chaos/search.ts";
import type { Side } from "../../core/cells.ts";
import { type ArmSweep, describeAmount, type Sweep } from "../../core/chaos.ts";
import { CHECK_AGAINST } from "../../core/contest.ts";
import { DojoError } from "../../core/errors.ts";
import type { Observation } from "../../core/evidence.ts";
import { lastLines } from "../../core/words.ts";
import type { Redact } from "../../process/redact.ts";
import { excerptOf } from "../../report/excerpt.ts";
import { deriveSeed } from "../../stats/seeds.ts";
import { failuresIn } from "../../verdict/test-states.ts";
import type { Checkout } from "../../workspace/checkout.ts";
import { Executor } from "../executor.ts";
import { knownFailing } from "../facts.ts";
import { type Observed, observeTree } from "../observe.ts";
import type { RealityPair } from "../reality-pair.ts";
import { isOutOfBudget, type RunOptions, type TrialSpec } from "../spec.ts";
import type { ResolvedFixtures } from "./chaos-fixtures.ts";

export interface SweepRig {
  trial: TrialSpec;
  realityPair: RealityPair;
  checkout: Checkout;
  redact: Redact;
}

/** Finds each arm's breaking point. Both run the candidate's tests, and their nth runs at a value share a seed. */
export async function sweepArms(
  rig: SweepRig,
  ranged: NonNullable<ResolvedFixtures["ranged"]>,
  options: RunOptions,
): Promise<Sweep> {
  const { trial, realityPair, checkout, redact } = rig;
  const { cells, seed, timeoutMs } = trial.question;
  const { range } = ranged;
  const isKnown = knownFailing(trial.settings.known_failing ?? []);
  const failures = (run: Observation): string[] =>
    failuresIn(run).filter((test) => !isKnown(test) && test !== CHECK_AGAINST.nothing);
  const observe = (side: Side, chaos: TrialSpec["question"]["chaos"], pairSeed: number): Promise<Observed> => {
    const each = { ...trial, heldOut: [], question: { ...trial.question, chaos } };
    const executor = new Executor(each, realityPair, checkout.repository.root, redact);
    return observeTree(
      { trial: each, realityPair, executor, redact },
      { side, tree: cells[`${side}/new`], pairSeed, timeoutMs },
    );
  };

  // It also warms the reality, so that a first build is not taken for the fault's doing.
  const runCalmly = async (side: Side, arm: string): Promise<void> => {
    options.onProgress?.({ activity: `sweeping the ${arm}: no faults` });
    const calm = await observe(side, { ...ranged.at(range.from), calm: true }, seed);
    if (side === "old" || failures(calm.observation).length === 0) return;
    const tail = lastLines(excerptOf(await redact(calm.main?.run.output ?? "")), 6);
    const message = `The candidate fails with no fault at all, so it has no breaking point${tail ? `:\n${tail}` : "."}`;
    throw new DojoError("chaos", message, "Run a trial without the range, to see why.");
  };
  const sweepOne = async (side: Side, arm: string): Promise<ArmSweep> => {
    if (!isOutOfBudget(checkout, options)) await runCalmly(side, arm);
    const tries = new Map<number, number>();
    return findBreak(range, async (value) => {
      if (isOutOfBudget(checkout, options)) return undefined;
      tries.set(value, (tries.get(value) ?? 0) + 1);
      options.onProgress?.({
        activity: `sweeping the ${arm}: ${range.parameter} ${describeAmount(value, range.unit)}`,
      });
      const { observation, main } = await observe(
        side,
        ranged.at(value),
        deriveSeed(seed, `sweep ${tries.get(value)}`),
      );
      return { passed: failures(observation).length === 0, reached: main?.fired?.every(Boolean) ?? false };
    });
  };
  const candidate = await sweepOne("new", "candidate");
  return { ...range, baseline: await sweepOne("old", "baseline"), candidate };
}
