import { freshId } from "../../core/digest.ts";
import { DojoError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { packageFile } from "../../core/package-files.ts";
import { keepObjects } from "../../git/keep.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { REDACTED } from "../../process/redact.ts";
import { commandLine } from "../../shell/quote.ts";
import { freshSeed } from "../../stats/seeds.ts";
import { addJob } from "../../store/jobs.ts";
import { chooseArms } from "../../trial/arms.ts";
import { buildSpec } from "../../trial/build-spec.ts";
import type { RunOptions } from "../../trial/spec.ts";
import { withCheckout } from "../../workspace/checkout.ts";
import { redactorFor, redactValues } from "../../workspace/secrets.ts";
import { withWritableStore } from "../../workspace/workspace.ts";
import type { FromTrial } from "../manage-lessons/add.ts";
import type { TrialRequest } from "../run-trial.ts";
import { createSolve, type SolveRequest } from "../solve/solve.ts";
import { JobRegistry } from "./registry.ts";

/** Each holds what it tests as trees, so that the checkout is free to change once the job has started. */
export type JobRequest = { cwd: string } & (
  | { kind: "trial"; request: TrialRequest; lesson?: Omit<FromTrial, "trial"> }
  | { kind: "solve"; solve: string; apply: boolean; isolation: RunOptions["isolation"] }
  | { kind: "command"; args: string[] }
);

export function dojoCommand(...args: string[]): string[] {
  return [process.execPath, packageFile("dist/dojo.js"), ...args];
}

export async function startTrialJob(request: TrialRequest, lesson?: Omit<FromTrial, "trial">): Promise<Job> {
  const { cwd, signal: _, onProgress: __, patch: ___, ...choices } = request;
  const seed = request.seed ?? freshSeed();
  // The job is stored while the checkout is held, so that `dojo gc` cannot drop its snapshot in between.
  return withCheckout(cwd, async (checkout) => {
    const arms = await chooseArms(checkout, request);
    // A mistake is told now, and not when someone comes to wait.
    const { inputs } = await buildSpec(checkout, arms[0], { ...request, seed, rivals: arms.length, foundTests: [] });
    for (const { candidate, diff } of arms) await keepObjects(checkout.objectStore, candidate.tree, diff);
    const candidates = arms.map(({ candidate }) => candidate);
    const pinned = { baseline: inputs.baseline, candidates };
    const title = `trial of ${candidates.length > 1 ? `${candidates.length} candidates` : inputs.candidate.label}: ${commandLine(inputs.command)}`;
    return start({ kind: "trial", cwd, request: { ...choices, cwd, seed, pinned }, lesson }, title);
  });
}

export async function startSolveJob(request: SolveRequest, options: RunOptions, apply: boolean): Promise<Job> {
  const { cwd, isolation } = options;
  await refuseSecrets(cwd, request);
  const solve = await createSolve(request, options);
  return start({ kind: "solve", cwd, solve, apply, isolation }, `solve: ${request.task.slice(0, 200)}`, solve);
}

/** Runs one of Dojo's own commands as a job. */
export function startCommandJob(cwd: string, args: string[], schedule: string | null = null): Promise<Job> {
  return start({ kind: "command", cwd, args }, commandLine(["dojo", ...args]), freshId(), schedule);
}

async function start(request: JobRequest, title: string, id = freshId(), schedule: string | null = null): Promise<Job> {
  await refuseSecrets(request.cwd, request);
  return withWritableStore(request.cwd, async ({ store, objectStore, repository }) => {
    const shown = await redactorFor(repository.root)(title);
    const worktree = worktreeOf(repository);
    addJob(
      store,
      { id, kind: request.kind, title: shown, schedule, startedAt: new Date().toISOString(), request },
      worktree,
    );
    const registry = new JobRegistry(store, objectStore.home, worktree);
    await registry.launch(id, dojoCommand("run-job"), request.cwd);
    return registry.view(registry.find(id));
  });
}

/** A job is stored whole, so that it can go on after a crash. */
function refuseSecrets(cwd: string, request: object): Promise<void> {
  return withWritableStore(cwd, async ({ repository }) => {
    if (JSON.stringify(redactValues(redactorFor(repository.root), { ...request, cwd: "" })).includes(REDACTED))
      throw new DojoError(
        "usage",
        "A job is stored, so its command cannot hold a secret.",
        "Name a variable in its place, in single quotes: '... $API_TOKEN'",
      );
  });
}
