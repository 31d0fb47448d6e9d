import { runTrial } from "../../app/trial/run-trial.ts";
import { MOST_REPEATS } from "../../config/settings.ts";
import type { Flags } from "../flags.ts";
import { reportTrial } from "../running.ts";

export function run(flags: Flags): Promise<number> {
  const request = {
    baseline: flags.text("baseline"),
    candidates: flags.all("candidate"),
    metric: flags.metric(),
    command: flags.command(),
    seed: flags.integer("seed", 0, Number.MAX_SAFE_INTEGER),
    repeat: flags.integer("repeat", 1, MOST_REPEATS),
    sandbox: flags.isOn("sandbox"),
    timeoutMs: flags.durationMs("timeout"),
  };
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
