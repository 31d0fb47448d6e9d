import type { TrialRequest } from "../app/run-trial.ts";
import { MOST_REPEATS } from "../config/settings.ts";
import type { Job } from "../core/job.ts";
import type { Attempt } from "../core/provenance.ts";
import { EXIT_CODES, type TrialResult, VERDICTS } from "../core/result.ts";
import { onStop } from "../process/stop.ts";
import { renderStarted } from "../report/jobs.ts";
import { renderAttempt } from "../report/lessons.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { showProgress } from "../report/progress.ts";
import { renderTrial } from "../report/trial.ts";
import type { RunOptions } from "../trial/spec.ts";
import type { Flags } from "./flags.ts";
import { print } from "./output.ts";

/** Runs a trial with progress on stderr. Ctrl-C ends it in good order. */
export async function withProgress<T>(
  flags: Flags,
  run: (options: RunOptions, clearProgress: () => void) => Promise<T>,
): Promise<T> {
  const options = {
    cwd: process.cwd(),
    isolation: flags.choice("isolation", ["auto", "portable"]),
    budgetMs: flags.durationMs("budget", 0),
    keep: flags.isOn("keep"),
  };
  const interruption = new AbortController();
  const stopListening = onStop(() => interruption.abort());
  const progress = await showProgress(process.stderr);
  try {
    return await run({ ...options, signal: interruption.signal, onProgress: progress.update }, progress.pause);
  } finally {
    progress.stop();
    stopListening();
  }
}

/** Runs a trial, prints its result, and returns the exit code of its verdict. */
export async function reportTrial(
  flags: Flags,
  run: (options: RunOptions) => Promise<TrialResult & { lesson?: Attempt }>,
): Promise<number> {
  const required = flags.choice("require", VERDICTS);
  const format = flags.format();
  const result = await withProgress(flags, run);
  print(flags, result, (trial, paint) =>
    format === "markdown"
      ? renderMarkdown(trial)
      : [renderTrial(trial, paint), ...(trial.lesson ? [renderAttempt(trial.lesson, paint)] : [])].join("\n\n"),
  );
  if (required === undefined) return EXIT_CODES[result.verdict];
  return result.verdict === required ? 0 : EXIT_CODES[result.verdict] || 1;
}

export function trialRequestOf(flags: Flags): Omit<TrialRequest, "cwd"> {
  return {
    baseline: flags.text("baseline"),
    candidates: flags.all("candidate"),
    metric: flags.metric(),
    command: flags.command(),
    seed: flags.integer("seed", 0, Number.MAX_SAFE_INTEGER),
    repeat: flags.integer("repeat", 1, MOST_REPEATS),
    chaos: flags.all("chaos"),
    sandbox: flags.isOn("sandbox"),
    ignoreExisting: flags.toggle("ignore-existing"),
    timeoutMs: flags.durationMs("timeout"),
  };
}

export async function inBackground(
  flags: Flags,
  start: (jobs: typeof import("../app/jobs/start.ts"), options: RunOptions) => Promise<Job>,
): Promise<number> {
  const jobs = await import("../app/jobs/start.ts");
  print(flags, await withProgress(flags, (options) => start(jobs, options)), renderStarted);
  return 0;
}
