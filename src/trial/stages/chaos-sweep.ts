import { findBreak } from "../../chaos/breaking-point.ts";
import type { Side } from "../../core/cells.ts";
import type { Chaos } from "../../core/chaos.ts";
import { type ArmSweep, describeAmount, type Sweep } from "../../core/chaos.ts";
import { CHECK_AGAINST } from "../../core/contest.ts";
import { DojoError } from "../../core/errors.ts";
import type { Observation } from "../../core/evidence.ts";
import type { TestId } from "../../core/test-id.ts";
import { lastLines } from "../../core/words.ts";
import { excerptOf } from "../../report/excerpt.ts";
import { deriveSeed } from "../../stats/seeds.ts";
import { failuresIn } from "../../verdict/test-states.ts";
import type { PreparedTrial } from "../context.ts";
import { knownFailing } from "../known-failing.ts";
import type { RunOutcome } from "../run-request.ts";
import { isOutOfBudget } from "../spec.ts";
import type { Engine } from "../stage.ts";
import type { ResolvedFixtures } from "./chaos-fixtures.ts";

/** Finds each arm's breaking point. Both run the candidate's tests, and their nth runs at a value share a seed. */
export async function sweepArms(
  { spec, context }: PreparedTrial,
  ranged: NonNullable<ResolvedFixtures["ranged"]>,
  runFor: Engine["runFor"],
): Promise<Sweep> {
  const { checkout, redact, options } = context;
  const { cells, seed, timeoutMs } = spec.inputs;
  const { range } = ranged;
  const isKnown = knownFailing(spec.settings.known_failing ?? []);
  const failures = (run: Observation): TestId[] =>
    failuresIn(run).filter((test) => !isKnown(test) && test !== CHECK_AGAINST.nothing);
  const observe = async (side: Side, chaos: Chaos, pairSeed: number): Promise<RunOutcome> => {
    const run = await runFor({ spec: { ...spec, heldOut: [], inputs: { ...spec.inputs, chaos } }, context });
    return run({ side, tree: cells[`${side}/new`], pairSeed, timeoutMs });
  };

  // It also warms the reality, so that a first build is not taken for the fault's doing.
  const runWithoutFaults = async (side: Side, arm: string): Promise<void> => {
    options.onProgress?.({ activity: `sweeping the ${arm}: no faults` });
    const control = await observe(side, { ...ranged.at(range.from), calm: true }, seed);
    if (side === "old" || failures(control.observation).length === 0) return;
    const tail = lastLines(excerptOf(await redact(control.processes[0]?.run.output ?? "")), 6);
    const message = `The candidate fails with no fault at all, so it has no breaking point${tail ? `:\n${tail}` : "."}`;
    throw new DojoError("chaos", message, "Run a trial without the range, to see why.");
  };
  const sweepOne = async (side: Side, arm: string): Promise<ArmSweep> => {
    if (!isOutOfBudget(checkout, options)) await runWithoutFaults(side, arm);
    const tries = new Map<number, number>();
    return findBreak(range, async (value) => {
      if (isOutOfBudget(checkout, options)) return undefined;
      tries.set(value, (tries.get(value) ?? 0) + 1);
      options.onProgress?.({
        activity: `sweeping the ${arm}: ${range.parameter} ${describeAmount(value, range.unit)}`,
      });
      const { observation } = await observe(side, ranged.at(value), deriveSeed(seed, `sweep ${tries.get(value)}`));
      return { passed: failures(observation).length === 0, reached: observation.fired?.every(Boolean) ?? false };
    });
  };
  const candidate = await sweepOne("new", "candidate");
  return { ...range, baseline: await sweepOne("old", "baseline"), candidate };
}
