import { basename } from "node:path";
import { userSettings } from "../../config/user.ts";
import { explain } from "../../core/errors.ts";
import type { JobOutcome } from "../../core/job.ts";
import { EXIT_CODES, EXIT_ERROR } from "../../core/result.ts";
import { exitCodeOfSolve } from "../../core/solve.ts";
import { lastLines } from "../../core/words.ts";
import { refuseIfDropped } from "../../git/dropped.ts";
import type { ObjectStore } from "../../git/object-store.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { withoutLocalPaths } from "../../lesson/privacy.ts";
import { runTool } from "../../process/tool.ts";
import { type StoredJob, setUndelivered } from "../../store/jobs.ts";
import { hasTrial } from "../../store/trials.ts";
import { redactorFor } from "../../workspace/secrets.ts";
import { withWritableStore } from "../../workspace/workspace.ts";
import { trialAndLesson } from "../manage-lessons/trial-and-lesson.ts";
import { runTrial } from "../run-trial.ts";
import { resumeSolve } from "../solve/solve.ts";
import { endOfFlags } from "./read-schedules.ts";
import { type JobControls, JobRegistry } from "./registry.ts";
import { dojoCommand, type JobRequest } from "./start.ts";
import { summaryOf } from "./summary.ts";
import { deliver } from "./webhook.ts";

/** The body of a job's own process. */
export function runJob(cwd: string, id: string): Promise<void> {
  return withWritableStore(cwd, async ({ store, objectStore, repository: { root } }) => {
    const registry = new JobRegistry(store, objectStore.home, worktreeOf(objectStore.repository));
    const redact = redactorFor(root);
    const outcome = await registry.runHere(id, async (job, controls) => {
      // A trial that goes on is a new one, which takes over the evidence so far.
      const done = await carryOut(objectStore, job, controls, hasTrial(store, id) ? undefined : id).catch(
        async (error: unknown) => {
          const { code, message, hint } = explain(error);
          return { exitCode: EXIT_ERROR, result: { error: { code, message: await redact(message), hint } } };
        },
      );
      const isCutShort = controls.signal.aborted && (done.exitCode === EXIT_ERROR || done.exitCode > 128);
      return isCutShort ? undefined : { ...done, summary: summaryOf(done) };
    });
    const cause = outcome && (await announce(registry.find(id), outcome, root));
    if (cause) setUndelivered(store, id, cause);
  });
}

async function carryOut(
  objectStore: ObjectStore,
  job: StoredJob,
  controls: JobControls,
  newId: string | undefined,
): Promise<Omit<JobOutcome, "summary">> {
  const work = job.request as JobRequest;
  if (work.kind === "trial") {
    const { pinned } = work.request;
    const trees = pinned ? [pinned.baseline, ...pinned.candidates].map(({ tree }) => tree) : [];
    await refuseIfDropped(objectStore, `job ${job.id}`, job.startedAt, trees);
    const request = { ...work.request, ...controls, newId };
    const result = await (work.lesson ? trialAndLesson(request, work.lesson) : runTrial(request));
    return { exitCode: EXIT_CODES[result.verdict], result };
  }
  if (work.kind === "solve") {
    const result = await resumeSolve(
      work.solve,
      {},
      { cwd: work.cwd, isolation: work.isolation, ...controls },
      work.apply,
    );
    return { exitCode: exitCodeOfSolve(result), result };
  }
  const [program = "", ...args] = dojoCommand(...work.args.toSpliced(endOfFlags(work.args), 0, "--json"));
  const {
    exitCode = EXIT_ERROR,
    stdout,
    stderr,
  } = await runTool(program, args, { cwd: work.cwd, signal: controls.signal });
  const printed =
    stdout.length > 0
      ? (JSON.parse(stdout.toString()) as unknown)
      : { error: { code: "internal", message: lastLines(stderr, 3), hint: "" } };
  return { exitCode, result: printed };
}

/** Posts to the webhook, if there is one. Resolves with why that failed, if it did. */
async function announce(job: StoredJob, { summary, exitCode }: JobOutcome, root: string): Promise<string | undefined> {
  const { webhook, webhook_format = "json" } = userSettings();
  const url = process.env.DOJO_WEBHOOK_URL || webhook;
  if (url === undefined) return undefined;
  return deliver(url, webhook_format, {
    id: job.id,
    kind: job.kind,
    title: withoutLocalPaths(job.title, root),
    schedule: job.schedule,
    summary: withoutLocalPaths(await redactorFor(root)(summary), root),
    exitCode,
    repository: basename(root),
  });
}
