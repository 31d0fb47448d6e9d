import type { Chaos } from "../core/chaos.ts";
import type { TrialInputs, TrialResult } from "../core/result.ts";
import { findTrial } from "../store/trials.ts";
import { Examination } from "./examination.ts";
import type { Setting, Staged } from "./experiment.ts";
import { checkoutNotices } from "./notices.ts";
import { runPairs } from "./run-pairs.ts";
import { isOutOfBudget, type RunOptions } from "./spec.ts";
import type { Prelude } from "./stages/chaos.ts";

export async function examine(
  setting: Setting,
  staged: readonly Staged[],
  options: RunOptions,
  preludes: Prelude[] = [],
): Promise<TrialResult[]> {
  const { checkout, untrackedFiles, replayOf } = setting;
  const examinations: Examination[] = [];
  for (const { trial, realityPair } of staged) examinations.push(await Examination.open(setting, trial, realityPair));
  const firstPair = replayOf?.firstPair ?? Math.max(...examinations.map(({ freshPair }) => freshPair));
  for (const examination of examinations) examination.start(firstPair);
  await runPairs(examinations, {
    ...(staged[0] as Staged).trial.question,
    firstPair,
    outOfBudget: () => isOutOfBudget(checkout, options),
    onProgress: options.onProgress,
  });

  const ranPortable = staged.some(({ realityPair }) => realityPair.ranPortable);
  const notices = [...(await checkoutNotices(checkout, untrackedFiles, ranPortable)), ...checkout.notices];
  const results: TrialResult[] = [];
  for (const [at, examination] of examinations.entries()) results.push(await examination.finish(notices, preludes[at]));
  return results;
}

/** The control is a trial of its own, with the services and no faults. A range is swept to choose the faults' value. */
export async function examineUnderChaos(
  setting: Setting,
  staged: [Staged, ...Staged[]],
  options: RunOptions,
): Promise<TrialResult[]> {
  const { checkout, redact, replayOf } = setting;
  const varied = (change: Partial<TrialInputs>): Staged[] =>
    staged.map(({ trial, realityPair }) => ({
      realityPair,
      trial: { ...trial, question: { ...trial.question, ...change } },
    }));
  const [{ trial, realityPair }] = staged;
  const { fixtures, question } = trial;
  const original = replayOf?.result?.storm;
  const controls = await examine(
    { ...setting, replayOf: original ? findTrial(checkout.store, original.control.id) : replayOf },
    varied({ chaos: { ...(question.chaos as Chaos), calm: true }, repeat: 1, metric: null }),
    {
      ...options,
      onProgress: (progress) => options.onProgress?.({ ...progress, activity: `control, ${progress.activity}` }),
    },
  );
  let [chaos, sweep] = [question.chaos, original?.sweep ?? null];
  if (fixtures?.ranged && controls[0]?.grid["new/new"].passed) {
    const [{ sweepArms }, { tellingValue }] = await Promise.all([
      import("./stages/chaos-sweep.ts"),
      import("../chaos/search.ts"),
    ]);
    sweep = await sweepArms({ trial, realityPair, checkout, redact }, fixtures.ranged, options);
    chaos = fixtures.ranged.at(tellingValue(sweep, [sweep.baseline, sweep.candidate]));
  }
  const asked = (fixtures?.asked ?? original?.asked ?? chaos?.fixtures ?? []).map(redact.quickly);
  return examine(
    { ...setting, sharedRuns: new Map() },
    varied({ chaos }),
    options,
    controls.map((control) => ({ control, sweep, asked })),
  );
}
