import { useLayoutEffect } from "preact/hooks";
import type { Job } from "../../core/job.ts";
import { isObject } from "../../core/json.ts";
import type { TrialSummary } from "../../core/result.ts";
import type { PageSubject } from "../../report/page-data.ts";
import { shortId } from "../../report/paint.ts";
import { Card, Heading } from "../components/layout.tsx";
import { Loaded } from "../components/notes.tsx";
import { useAnswer } from "../data/use-answer.ts";
import { replaceRoute } from "../layout/route.ts";
import { JobCard, useJob } from "./card.tsx";

/** Leads on to the job's trial, solve or lesson as soon as there is one. */
export function JobPage({ id }: { id: string }) {
  const answer = useJob(id);
  const trials = useAnswer<TrialSummary[]>(answer.data?.kind === "trial" ? "trials" : undefined).data ?? [];
  const subject = answer.data && subjectOf(answer.data, trials);
  useLayoutEffect(() => {
    if (subject) replaceRoute(subject);
  }, [subject]);
  return (
    <Loaded answer={answer}>
      {(job) => (
        <>
          <Heading title={`Job ${shortId(job.id)}`} />
          <JobCard job={job} />
          {job.outcome && (
            <Card title="Result">
              <pre class="log">{JSON.stringify(job.outcome.result, null, 2)}</pre>
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

function subjectOf({ id, kind, outcome }: Job, trials: readonly TrialSummary[]): PageSubject | undefined {
  if (outcome === null) {
    if (kind === "solve") return `solves/${id}`;
    return trials.some((trial) => trial.id === id && trial.verdict === null) ? `trials/${id}` : undefined;
  }
  const { result } = outcome;
  if (!isObject(result) || typeof result.id !== "string") return undefined;
  if ("solved" in result) return `solves/${result.id}`;
  if ("grid" in result) return `trials/${result.id}`;
  return "insight" in result ? `lessons/${result.id}` : undefined;
}
