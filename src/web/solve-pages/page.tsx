import { lessonLabel } from "../../core/lesson.ts";
import type { SolveResult, Step } from "../../core/solve.ts";
import { shortId } from "../../report/paint.ts";
import { describeProposal, describeSpending, nextOf } from "../../report/solve.ts";
import { Diff } from "../components/diff.tsx";
import { code, Facts } from "../components/facts.tsx";
import { Card, Heading, sentence } from "../components/layout.tsx";
import { Link, Time, TrialLink } from "../components/links.tsx";
import { Loaded, Prose } from "../components/notes.tsx";
import { useAnswer } from "../data/use-answer.ts";
import { JobCard, useJobOf } from "../job-pages/card.tsx";
import { Grid } from "../trial-pages/grid.tsx";
import { TestChanges } from "../trial-pages/tests.tsx";
import { OutcomeBadge } from "./list.tsx";
import { Trace } from "./trace.tsx";

type SolveDetail = SolveResult & { running: boolean; steps: Step[]; diff: string };

const LONGEST_TITLE = 200;
const PROPOSAL_TONES = { won: "green", held: "yellow", lost: "red", unjudged: "dim" } as const;

export function SolvePage({ id }: { id: string }) {
  return <Loaded answer={useAnswer<SolveDetail>(`solves/${id}`)}>{(detail) => <Solve detail={detail} />}</Loaded>;
}

function Solve({ detail }: { detail: SolveDetail }) {
  const { id, task, startedAt, reason, solved, trial, steps, diff, notices } = detail;
  const job = useJobOf(id);
  const isLong = task.length > LONGEST_TITLE;
  return (
    <>
      <Heading
        title={isLong ? `${task.slice(0, LONGEST_TITLE)}…` : task}
        above={
          <>
            <OutcomeBadge solve={detail} />
            <span>solve {shortId(id)}</span>
            <Time at={startedAt} />
          </>
        }
        below={sentence(reason)}
      />
      {job && job.state !== "finished" && <JobCard job={job} />}
      {notices.map((text) => (
        <p key={text} class="note yellow">
          <Prose text={text} />
        </p>
      ))}
      <div class="halves">
        <Proposals detail={detail} />
        {trial && (
          <Card title={solved ? "Winning trial" : "Best trial"} aside={<TrialLink id={trial.id} />}>
            <Grid result={trial} />
            <TestChanges result={trial} />
          </Card>
        )}
      </div>
      {isLong && (
        <Card title="Task">
          <pre class="log">{task}</pre>
        </Card>
      )}
      <Card title="Patch">
        <Diff patch={diff} />
      </Card>
      <Trace steps={steps} />
    </>
  );
}

function Proposals({ detail }: { detail: SolveDetail }) {
  const { proposals, used, lesson, skill, unreduced } = detail;
  const taught = (each: SolveDetail["lesson"]) =>
    each && <Link to={`lessons/${each.id}`}>{`${lessonLabel(each.id)}, ${each.status}`}</Link>;
  return (
    <Card title="Proposals">
      {proposals.length === 0 && <p class="dim">None yet.</p>}
      <ol class="timeline">
        {proposals.map((proposal) => (
          <li key={proposal.actor} class={PROPOSAL_TONES[proposal.outcome]}>
            <strong>
              {proposal.actor} {proposal.outcome}
            </strong>
            <p>
              {describeProposal({ ...proposal, trial: null })} {proposal.trial && <TrialLink id={proposal.trial} />}
            </p>
          </li>
        ))}
      </ol>
      <Facts
        rows={[
          ["reduced from", unreduced && <TrialLink id={unreduced} />],
          ["lesson", taught(lesson)],
          ["skill", taught(skill)],
          ["proposing", describeSpending(used)],
          ["next", !detail.running && code(nextOf(detail))],
        ]}
      />
    </Card>
  );
}
