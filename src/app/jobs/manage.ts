import { setTimeout as sleep } from "node:timers/promises";
import { interrupted } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { homeOf } from "../../git/locate.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { setCancelled } from "../../store/jobs.ts";
import type { Store } from "../../store/open.ts";
import type { RunOptions } from "../../trial/spec.ts";
import { withExistingStore } from "../../workspace/workspace.ts";
import { JobRegistry, POLL_MS } from "./registry.ts";
import { dojoCommand, type JobRequest } from "./start.ts";

export function listJobs(cwd: string, limit: number): Promise<Job[]> {
  return withJobRegistry(cwd, async (registry) =>
    registry.list(limit).map((job) => ({ ...job, outcome: job.outcome && { ...job.outcome, result: undefined } })),
  );
}

/** Resolves when the job no longer runs, or when the time is up. To stop waiting does not stop the job. */
export function waitForJob(
  id: string | undefined,
  { cwd, signal, onProgress, budgetMs = Number.POSITIVE_INFINITY }: RunOptions,
): Promise<Job> {
  return withJobRegistry(cwd, async (registry) => {
    const [known, deadline] = [registry.find(id).id, Date.now() + budgetMs];
    for (;;) {
      const job = registry.view(registry.find(known));
      if (job.state !== "running" || Date.now() >= deadline) return job;
      if (signal?.aborted) throw interrupted();
      if (job.progress) onProgress?.(job.progress);
      await sleep(POLL_MS / 2);
    }
  });
}

/** The job's own process reads the request, so no process id is ever signalled. */
export async function cancelJob(cwd: string, id: string | undefined): Promise<Job> {
  const known = await withJobRegistry(cwd, async (registry, store) => {
    const job = registry.find(id);
    setCancelled(store, job.id, true);
    return job.id;
  });
  return waitForJob(known, { cwd, budgetMs: 30_000 });
}

/** Starts an interrupted or cancelled job again, on the same trees. */
export function resumeJob(cwd: string, id: string | undefined): Promise<Job> {
  return withJobRegistry(cwd, async (registry, store) => {
    const job = registry.find(id);
    if (/^(?:interrupted|cancelled)$/.test(registry.view(job).state)) {
      setCancelled(store, job.id, false);
      await registry.launch(job.id, dojoCommand("run-job"), (job.request as JobRequest).cwd);
    }
    return registry.view(registry.find(job.id));
  });
}

export function withJobRegistry<T>(cwd: string, use: (registry: JobRegistry, store: Store) => Promise<T>): Promise<T> {
  return withExistingStore(cwd, (store, repository) =>
    use(new JobRegistry(store, homeOf(repository), worktreeOf(repository)), store),
  );
}
