import { useContext } from "preact/hooks";
import { formatDuration } from "../../core/duration.ts";
import type { Job } from "../../core/job.ts";
import { isObject } from "../../core/json.ts";
import { EXIT_ERROR, type Progress } from "../../core/result.ts";
import { JOB_STYLES } from "../../report/jobs.ts";
import { shortId } from "../../report/paint.ts";
import { Badge } from "../components/badge.tsx";
import { Time } from "../components/links.tsx";
import { Loaded, ProblemNote } from "../components/notes.tsx";
import type { Problem } from "../data/api.ts";
import { Repository } from "../data/repository.ts";
import { useAction } from "../data/use-action.ts";
import { type ApiAnswer, useAnswer } from "../data/use-answer.ts";

/** With its result, which the list of jobs leaves out. */
export function useJob(id: string): ApiAnswer<Job> {
  return useAnswer<Job>(`jobs/${id}`, ({ state }) => state === "finished");
}

/** A trial or a solve that began as a job has that job's id. */
export function useJobOf(id: string): Job | undefined {
  return useContext(Repository).jobs.data?.find((job) => job.id === id);
}

export function FollowedJob({ id }: { id: string }) {
  return <Loaded answer={useJob(id)}>{(job) => <JobCard job={job} />}</Loaded>;
}

export function JobCard({ job, isLink = false }: { job: Job; isLink?: boolean }) {
  const { id, state, schedule, startedAt, progress, outcome, undelivered } = job;
  const { isBusy, problem, send } = useAction();
  const title = job.title.replace(/\b([0-9a-f]{12})[0-9a-f]{52}\b/, "$1");
  const failure = isObject(outcome?.result) ? (outcome.result.error as Problem | undefined) : undefined;
  const [action, label] = state === "running" ? ["cancel", "Cancel"] : ["resume", "Resume"];
  return (
    <article class="job" aria-label={`Job ${shortId(id)}`}>
      <span>
        {outcome?.exitCode === EXIT_ERROR ? (
          <Badge tone="red">failed</Badge>
        ) : (
          <Badge tone={outcome?.exitCode ? "yellow" : JOB_STYLES[state]}>{state}</Badge>
        )}
      </span>
      <div class="row-text">
        {isLink ? (
          <a class="row-title" href={`#/jobs/${id}`} data-row>
            {title}
          </a>
        ) : (
          <span class="row-title">{title}</span>
        )}
        <p class="dim" role="status">
          {state === "running" ? describeActivity(progress) : !failure && outcome?.summary}
          {state === "interrupted" && "Its process died. It can go on from the evidence so far."}
          {state === "cancelled" && "It can go on from the evidence so far."}
        </p>
        {state === "running" && <span class="working" />}
        {undelivered && <p class="yellow">Its webhook was not delivered: {undelivered}</p>}
        <ProblemNote problem={problem ?? failure} />
      </div>
      <span class="row-end">
        <Time at={startedAt} />
        {schedule && <span>scheduled: {schedule}</span>}
        {state !== "finished" && (
          <button type="button" aria-busy={isBusy} onClick={() => send(`jobs/${id}/${action}`)}>
            {label}
          </button>
        )}
      </span>
    </article>
  );
}

function describeActivity(progress: Progress | null): string {
  const { activity = "working", remainingMs } = progress ?? {};
  return remainingMs ? `${activity}, about ${formatDuration(Math.ceil(remainingMs / 1000) * 1000)} left` : activity;
}
