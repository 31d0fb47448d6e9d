import { cancelJob, listJobs, resumeJob, waitForJob } from "../../app/jobs/manage.ts";
import { DojoError, type ErrorCode } from "../../core/errors.ts";
import type { Job, JobOutcome } from "../../core/job.ts";
import { isObject } from "../../core/json.ts";
import type { Attempt } from "../../core/provenance.ts";
import type { TrialResult } from "../../core/result.ts";
import type { SolveResult } from "../../core/solve.ts";
import { renderJob } from "../../report/jobs.ts";
import { renderAttempt } from "../../report/lessons.ts";
import type { Paint } from "../../report/paint.ts";
import { renderSolve } from "../../report/solve.ts";
import { renderTrial } from "../../report/trial.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { reportTrial, withProgress } from "../trial-command.ts";

const EXIT_UNSETTLED = 3;

export async function list(flags: Flags): Promise<number> {
  const jobs = await listJobs(process.cwd(), flags.integer("limit", 1, 100_000) ?? 20);
  print(
    flags,
    jobs,
    (_, paint) =>
      jobs.map((job) => renderJob(job, paint)).join("\n") || "No job yet. Add --background to a trial or a solve.",
  );
  return 0;
}

export async function cancel(flags: Flags): Promise<number> {
  print(flags, await cancelJob(process.cwd(), flags.text("job")), renderJob);
  return 0;
}

export async function wait(flags: Flags): Promise<number> {
  const id = flags.isOn("resume") ? (await resumeJob(process.cwd(), flags.text("job"))).id : flags.text("job");
  const job = await withProgress(flags, (options) =>
    waitForJob(id, { ...options, budgetMs: flags.durationMs("timeout", 0) }),
  );
  if (job.outcome) return report(flags, job, job.outcome);
  print(flags, job, renderJob);
  return EXIT_UNSETTLED;
}

export async function runJob(flags: Flags): Promise<number> {
  await (await import("../../app/jobs/run.ts")).runJob(process.cwd(), flags.text("job") ?? "");
  return 0;
}

/** Just what the command would have printed in the foreground. */
async function report(flags: Flags, job: Job, { result, exitCode }: JobOutcome): Promise<number> {
  const error = isObject(result) ? result.error : undefined;
  if (isObject(error)) throw new DojoError(error.code as ErrorCode, String(error.message), String(error.hint));
  if (job.kind === "trial") return reportTrial(flags, async () => result as TrialResult);
  print(flags, result, (_, paint) => renderResult(result, paint) ?? renderJob(job, paint));
  return exitCode;
}

/** A scheduled command's result is known only by its shape. */
function renderResult(result: unknown, paint: Paint): string | undefined {
  if (Array.isArray(result)) return result.flatMap((each) => renderResult(each, paint) ?? []).join("\n\n") || undefined;
  if (!isObject(result)) return undefined;
  if ("proposals" in result) return renderSolve(result as unknown as SolveResult, paint);
  if ("grid" in result) return renderTrial(result as unknown as TrialResult, paint);
  return "finding" in result ? renderAttempt(result as unknown as Attempt, paint) : undefined;
}
