import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { DojoError } from "../../core/errors.ts";
import { remove } from "../../core/files.ts";
import type { Job, JobOutcome } from "../../core/job.ts";
import type { Progress } from "../../core/result.ts";
import type { Worktree } from "../../core/worktree.ts";
import { detachedEnvironment } from "../../git/environment.ts";
import { isLocked, tryLockFile } from "../../process/lock.ts";
import { onStop } from "../../process/stop.ts";
import {
  jobsStartingWith,
  latestJob,
  recentJobs,
  type StoredJob,
  setOutcome,
  setProgress,
  unfinishedJobsOf,
} from "../../store/jobs.ts";
import type { Store } from "../../store/open.ts";

export const POLL_MS = 200;
const LOCK_PATIENCE_MS = 1000;

export interface JobControls {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

/** A repository's jobs. Each runs in a process of its own that holds a lock, so no daemon is needed to tell which are alive. */
export class JobRegistry {
  constructor(
    private readonly store: Store,
    private readonly home: string,
    private readonly worktree: Worktree,
  ) {}

  list(limit: number): Job[] {
    return recentJobs(this.store, limit).map((job) => this.view(job));
  }

  isRunning(schedule: string): boolean {
    return unfinishedJobsOf(this.store, schedule).some((job) => this.view(job).state === "running");
  }

  /** By any unique start of its id, or with none the worktree's latest. */
  find(prefix: string | undefined): StoredJob {
    const [job, other] = prefix ? jobsStartingWith(this.store, prefix) : [latestJob(this.store, this.worktree)];
    if (job && !other) return job;
    if (other) throw new DojoError("unknown_job", `"${prefix}" fits several jobs.`, "Type more of the id.");
    throw new DojoError(
      "unknown_job",
      prefix ? `No job has an id that starts with "${prefix}".` : "This worktree has no job yet.",
      "`dojo jobs` lists them, and --background starts one.",
    );
  }

  view(stored: StoredJob): Job {
    const isRunning = stored.outcome === null && isLocked(this.#lockOf(stored.id));
    // It may have ended between the two looks.
    const { request: _, cancelled, ...job } = isRunning || stored.outcome ? stored : this.find(stored.id);
    const state = isRunning ? "running" : job.outcome ? "finished" : cancelled ? "cancelled" : "interrupted";
    return { ...job, state, progress: isRunning ? job.progress : null };
  }

  /** Starts a job's process, and resolves once it has taken the job over. */
  async launch(id: string, [program = "", ...args]: readonly string[], cwd: string): Promise<void> {
    if (!existsSync(cwd))
      throw new DojoError(
        "usage",
        `Job ${id} was started in ${cwd}, which is gone.`,
        "Restore it, or start a new job.",
      );
    const child = spawn(program, [...args, id], {
      cwd,
      env: detachedEnvironment(),
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    await Promise.race([once(child.stdout, "data"), once(child, "close")]);
    child.stdout.destroy();
    child.unref();
  }

  /** Does a job in this process. Work that gives no outcome was cut short, and can go on later. */
  async runHere(
    id: string,
    work: (job: StoredJob, controls: JobControls) => Promise<JobOutcome | undefined>,
  ): Promise<JobOutcome | undefined> {
    mkdirSync(join(this.home, "locks"), { recursive: true });
    const lock = tryLockFile(this.#lockOf(id), LOCK_PATIENCE_MS);
    if (lock === undefined) return undefined;
    process.stdout.write("started\n");
    const interruption = new AbortController();
    onStop(() => interruption.abort());
    let unsaved: Progress | undefined;
    const timer = setInterval(() => {
      if (unsaved) setProgress(this.store, id, unsaved);
      unsaved = undefined;
      if (this.find(id).cancelled) interruption.abort();
    }, POLL_MS);
    try {
      const job = this.find(id);
      const onProgress = (progress: Progress): void => {
        unsaved = progress;
      };
      const outcome = job.outcome ? undefined : await work(job, { signal: interruption.signal, onProgress });
      if (outcome) setOutcome(this.store, id, outcome);
      return outcome;
    } finally {
      clearInterval(timer);
      remove(this.#lockOf(id));
      lock.close();
    }
  }

  #lockOf(id: string): string {
    return join(this.home, "locks", `job-${id}`);
  }
}
