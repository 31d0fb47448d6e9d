import { runTrial } from "../../app/trial/run-trial.ts";
import type { Flags } from "../flags.ts";
import { reportTrial, trialRequestOf } from "../running.ts";

export function run(flags: Flags): Promise<number> {
  const request = trialRequestOf(flags);
  const insight = flags.text("lesson");
  if (insight === undefined) {
    flags.refuse(["scope", "attach-diff"], "without --lesson");
    return reportTrial(flags, (options) => runTrial({ ...options, ...request }));
  }
  const draft = { insight, scope: flags.all("scope"), attachDiff: flags.isOn("attach-diff") };
  return reportTrial(flags, async (options) =>
    (await import("../../app/lesson/teach.ts")).trialAndLesson({ ...options, ...request }, draft),
  );
}
