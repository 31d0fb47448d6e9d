import { runTrial, type TrialRequest } from "../../app/trial/run-trial.ts";
import { DojoError } from "../../core/errors.ts";
import type { Flags } from "../flags.ts";
import { reportTrial, trialRequestOf } from "../running.ts";

export async function run(flags: Flags): Promise<number> {
  const request = { ...trialRequestOf(flags), experiment: await remoteExperiment(flags) };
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

async function remoteExperiment(flags: Flags): Promise<TrialRequest["experiment"]> {
  if (!flags.isOn("remote")) {
    flags.refuse(["redis"], "without --remote");
    return undefined;
  }
  flags.refuse(["keep"], "with --remote");
  if (flags.toggle("sandbox") === false)
    throw new DojoError("usage", "Only a worker's owner can turn its sandbox off.", "See `dojo worker --help`.");
  return (await import("../../app/remote/experiment.ts")).onWorkers(flags.text("redis"));
}
