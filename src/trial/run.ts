import type { Notice, RankedResult, TrialResult } from "../core/result.ts";
import { settleAll } from "../core/settle-all.ts";
import { freshSeed } from "../stats/seeds.ts";
import { judge } from "../verdict/judge.ts";
import { rank } from "../verdict/rank.ts";
import { initialState } from "../verdict/trial-state.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { type ArmsRequest, chooseArms } from "./arms.ts";
import { buildSpec, type TrialChoices } from "./build-spec.ts";
import { type PreparedTrial, type PreparedTrials, withContexts } from "./context.ts";
import { gatherFacts } from "./facts.ts";
import { acceptFirstPair } from "./fallback.ts";
import { caveatsOf, checkoutNotices, closingNotices, openingNotices } from "./notices.ts";
import { TrialRecord } from "./record.ts";
import { requireSomeTest } from "./require-tests.ts";
import { resultOf } from "./result.ts";
import { CellRunner } from "./run-cell.ts";
import { type Candidate, runPairs } from "./run-pairs.ts";
import { snapshotNotices } from "./snapshot-notices.ts";
import { isOutOfBudget, type RunOptions, type TrialSpec, type TrialSpecs } from "./spec.ts";
import { hooksFor, runFor, stagesFor } from "./stages/index.ts";

// A trial from start to end: specify, prepare, open, run pairs, judge and record. docs/architecture.md walks through it.

export interface LocalTrialRequest extends ArmsRequest, TrialChoices, RunOptions {
  /** Sees each candidate's spec before anything runs, and throws to refuse it. */
  vet?(checkout: Checkout, spec: TrialSpec): Promise<void>;
}

/** 1. Specify: chooses the two arms and the command, and crosses the tests. `run` may hand the rest to workers. */
export async function runTrialIn(
  checkout: Checkout,
  request: LocalTrialRequest,
  run = runSpecs,
): Promise<RankedResult> {
  const [first, ...rivals] = await chooseArms(checkout, request);
  checkout.notices.push(...(await snapshotNotices(checkout, first)));
  const choices = { ...request, seed: request.seed ?? freshSeed(), rivals: rivals.length + 1 };
  const specify = async (foundTests: string[]): Promise<TrialSpecs> => {
    const specs: TrialSpecs = [await buildSpec(checkout, first, { ...choices, foundTests })];
    for (const arms of rivals) specs.push(await buildSpec(checkout, arms, { ...choices, foundTests }));
    return specs;
  };
  const specs = await specify([]);
  for (const spec of specs) await request.vet?.(checkout, spec);
  const result = await run(checkout, specs, { ...request, newId: rivals.length === 0 ? request.newId : undefined });
  // The runner may have found tests in a file that was taken for source. They are crossed in a second trial.
  const uncrossed = (result.candidates ?? [result]).flatMap((each) => each.uncrossed);
  return uncrossed.length === 0 ? result : run(checkout, await specify(uncrossed), { ...request, newId: undefined });
}

/** 2. Prepare: fills the realities, and lets each stage do what must come before the pairs. */
export function runSpecs(checkout: Checkout, specs: TrialSpecs, options: RunOptions): Promise<RankedResult> {
  return withContexts(checkout, specs, options, async (prepared) => {
    let trials = prepared;
    for (const stage of await stagesFor(specs[0]))
      trials = (await stage.prepare?.(trials, { runToVerdict, runFor })) ?? trials;
    return rank(await runToVerdict(trials));
  });
}

async function runToVerdict(trials: PreparedTrials): Promise<TrialResult[]> {
  const candidates: OpenCandidate[] = [];
  for (const trial of trials) candidates.push(await open(trial));

  // 4. Run pairs, until the evidence is enough or the budget has passed.
  const [{ spec, context }] = trials;
  const firstPair = spec.replayOf?.firstPair ?? Math.max(...candidates.map(({ record }) => record.freshPair));
  for (const { record } of candidates) record.start(firstPair);
  await runPairs(candidates, {
    ...spec.inputs,
    firstPair,
    outOfBudget: () => isOutOfBudget(context.checkout, context.options),
    onProgress: context.options.onProgress,
  });

  const sharedNotices = await checkoutNotices(trials);
  const results: TrialResult[] = [];
  for (const candidate of candidates) results.push(await finish(candidate, sharedNotices));
  return results;
}

type OpenCandidate = Awaited<ReturnType<typeof open>>;

/** 3. Open: fingerprints both arms, inspects the change, and takes up the evidence of earlier trials. */
async function open(trial: PreparedTrial) {
  const hooks = await hooksFor(trial);
  const [notices, record, facts] = await settleAll([
    openingNotices(trial),
    TrialRecord.open(trial, hooks),
    gatherFacts(trial, hooks),
  ]);
  const state = initialState({ ...facts, knownBaseline: record.knownBaseline }, record.earlierFindings);
  const cells = new CellRunner(trial, hooks, state, record);
  const candidate: Candidate = {
    state,
    run: (order) => cells.run(order),
    accept: (runs, order) => acceptFirstPair(trial, state, cells, runs, order),
    onPair: (number, seed, findings) => record.addPair({ number, seed, findings }),
  };
  return { ...candidate, trial, hooks, record, cells, notices };
}

/** 5. Judge and record: applies the verdict rules, lets each stage add its part, and stores the result. */
async function finish(candidate: OpenCandidate, sharedNotices: Notice[]): Promise<TrialResult> {
  const { trial, state, hooks, record, cells } = candidate;
  requireSomeTest(trial, state, cells.failures, record.inputs.command);
  // Faults are meant to fail connections, and a lesson has a test of fairness of its own.
  const sandbox =
    trial.spec.inputs.sandbox && !state.underFaults && !state.contest
      ? await (await import("./sandbox-failures.ts")).sandboxFailures(trial, state, cells.failures)
      : undefined;
  const closing = await closingNotices(trial, state, cells.failures, sandbox);
  const notices = [...candidate.notices, ...record.notices, ...closing];
  const judgement = judge(state, { ...caveatsOf(trial, notices), sandboxLacks: sandbox?.lacks });
  let result = await resultOf(trial, { state, judgement, record, failures: cells.failures, notices, sharedNotices });
  for (const { report } of hooks) result = report?.(result, state) ?? result;
  record.finish(result, state);
  return result;
}
