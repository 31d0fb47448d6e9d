import { stripVTControlCharacters } from "node:util";
import { isCrossed } from "../core/cells.ts";
import { COVERAGE_THRESHOLD } from "../core/steps.ts";
import { compileFailures } from "../runners/compile-errors.ts";
import { unmetThresholds } from "../runners/coverage-threshold.ts";
import type { PreparedTrial } from "./context.ts";
import { outcomeOf, runCommand } from "./run-command.ts";
import type { RunOutcome, RunRequest } from "./run-request.ts";

/** Runs the command, and tells a compile error or an unmet coverage threshold from the failure of a test. */
export async function runWithCauses(trial: PreparedTrial, request: RunRequest): Promise<RunOutcome> {
  if (request.command !== undefined) return runCommand(trial, request);
  const { inputs, diff } = trial.spec;
  // Coverage means something only where a side's source meets all of its own tests.
  const countsCoverage = !request.scope && !request.addFiles && !isCrossed(inputs.cells, request.tree);
  const outcome = await runCommand(trial, countsCoverage ? request : withoutThresholds(request));
  const { observation, messages, processes } = outcome;
  const run = processes[0]?.run;
  if (run === undefined || observation.succeeded) return outcome;

  const log = stripVTControlCharacters(run.output);
  const complaint = unmetThresholds(observation, log);
  if (complaint === undefined) {
    const changed = diff.files.map(({ path }) => path);
    return outcomeOf(run, { ...observation, certain: compileFailures(observation, messages, log, changed) }, messages);
  }
  const tests = new Map(observation.tests);
  if (countsCoverage) tests.set(COVERAGE_THRESHOLD, "fail");
  return outcomeOf(run, { ...observation, tests, succeeded: true }, new Map([[COVERAGE_THRESHOLD, complaint]]));
}

/** The probes switch off the thresholds that they can. */
function withoutThresholds(request: RunRequest): RunRequest {
  const { wrapLaunch = (launch, start) => start(launch) } = request;
  return {
    ...request,
    wrapLaunch: (launch, start) =>
      wrapLaunch({ ...launch, prepare: (env) => ({ ...launch.prepare?.(env), DOJO_NO_THRESHOLDS: "1" }) }, start),
  };
}
