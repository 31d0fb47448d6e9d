import type { Chaos } from "../core/chaos.ts";
import type { Question, TrialResult } from "../core/result.ts";
import { findTrial } from "../store/trials.ts";
import { Examination } from "./examination.ts";
import type { Setting, Staged } from "./experiment.ts";
import { checkoutNotices } from "./notices.ts";
import { conduct } from "./run-pairs.ts";
import { isOutOfBudget, type RunOptions } from "./spec.ts";
import type { Prelude } from "./stages/chaos.ts";

export async function examine(
  setting: Setting,
  staged: readonly Staged[],
  options: RunOptions,
  preludes: Prelude[] = [],
): Promise<TrialResult[]> {
  const { checkout, belongings, replayOf } = setting;
  const examinations: Examination[] = [];
  for (const { trial, laboratory } of staged) examinations.push(await Examination.open(setting, trial, laboratory));
  const firstPair = replayOf?.firstPair ?? Math.max(...examinations.map(({ freshPair }) => freshPair));
  for (const examination of examinations) examination.start(firstPair);
  await conduct(examinations, {
    ...(staged[0] as Staged).trial.question,
    firstPair,
    outOfBudget: () => isOutOfBudget(checkout, options),
    onProgress: options.onProgress,
  });

  const ranPortable = staged.some(({ laboratory }) => laboratory.ranPortable);
  const notices = [...(await checkoutNotices(checkout, belongings, ranPortable)), ...checkout.notices];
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
  const varied = (change: Partial<Question>): Staged[] =>
    staged.map(({ trial, laboratory }) => ({
      laboratory,
      trial: { ...trial, question: { ...trial.question, ...change } },
    }));
  const [{ trial, laboratory }] = staged;
  const { forecast, question } = trial;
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
  if (forecast?.ranged && controls[0]?.grid["new/new"].passed) {
    const [{ sweepArms }, { tellingValue }] = await Promise.all([
      import("./stages/chaos-sweep.ts"),
      import("../chaos/search.ts"),
    ]);
    sweep = await sweepArms({ trial, laboratory, checkout, redact }, forecast.ranged, options);
    chaos = forecast.ranged.at(tellingValue(sweep, [sweep.baseline, sweep.candidate]));
  }
  const asked = (forecast?.asked ?? original?.asked ?? chaos?.fixtures ?? []).map(redact.quickly);
  return examine(
    { ...setting, sharedRuns: new Map() },
    varied({ chaos }),
    options,
    controls.map((control) => ({ control, sweep, asked })),
  );
}
