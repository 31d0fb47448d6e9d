import { runTrial, type TrialRequest } from "../../app/run-trial.ts";
import { DojoError } from "../../core/errors.ts";
import type { Flags } from "../flags.ts";
import { inBackground, reportTrial, trialRequestOf } from "../trial-command.ts";

export async function run(flags: Flags): Promise<number> {
  const request = { ...trialRequestOf(flags), remote: remoteOf(flags) };
  const insight = flags.text("lesson");
  if (insight === undefined) flags.refuse(["scope", "attach-diff"], "without --lesson");
  const draft =
    insight === undefined ? undefined : { insight, scope: flags.all("scope"), attachDiff: flags.isOn("attach-diff") };
  if (flags.isOn("background")) {
    flags.refuse(["require"], "with --background; give it to `dojo wait`");
    return inBackground(flags, (jobs, options) => jobs.startTrialJob({ ...options, ...request }, draft));
  }
  return reportTrial(flags, async (options) =>
    draft
      ? (await import("../../app/manage-lessons/trial-and-lesson.ts")).trialAndLesson({ ...options, ...request }, draft)
      : runTrial({ ...options, ...request }),
  );
}

function remoteOf(flags: Flags): TrialRequest["remote"] {
  if (!flags.isOn("remote")) {
    flags.refuse(["redis"], "without --remote");
    return undefined;
  }
  flags.refuse(["keep"], "with --remote");
  if (flags.toggle("sandbox") === false)
    throw new DojoError("usage", "Only a worker's owner can turn its sandbox off.", "See `dojo worker --help`.");
  return { redisUrl: flags.text("redis") };
}
