import { useState } from "preact/hooks";
import { isErased, lessonLabel } from "../../core/lesson.ts";
import type { Provenance } from "../../core/provenance.ts";
import { StatusBadge } from "../components/badge.tsx";
import { Diff } from "../components/diff.tsx";
import { Card, Heading } from "../components/layout.tsx";
import { Loaded } from "../components/notes.tsx";
import { report } from "../data/api.ts";
import { useAnswer } from "../data/use-answer.ts";
import { FollowedJob } from "../job-pages/card.tsx";
import { Actions } from "./actions.tsx";
import { Claim } from "./claim.tsx";
import { Drift } from "./drift.tsx";
import { Reflex } from "./reflex.tsx";
import { StatusReason } from "./status-reason.tsx";
import { Timeline } from "./timeline.tsx";
import { Trials } from "./trials.tsx";

export function LessonPage({ id }: { id: string }) {
  return <Loaded answer={useAnswer<Provenance>(`lessons/${id}`)}>{(lesson) => <Lesson lesson={lesson} />}</Loaded>;
}

function Lesson({ lesson }: { lesson: Provenance }) {
  const { id, status, insight, proposedBy, reviewed, diff, history, trials } = lesson;
  const [job, setJob] = useState<string>();
  return (
    <>
      <Heading
        title={insight}
        above={
          <>
            <StatusBadge status={status} />
            <span>lesson {lessonLabel(id)}</span>
            {proposedBy && <span>{`proposed by ${proposedBy.name} (${proposedBy.kind})`}</span>}
          </>
        }
      >
        {!report && !isErased(lesson) && <Actions lesson={lesson} onJob={setJob} />}
      </Heading>
      {job && <FollowedJob key={job} id={job} />}
      {!reviewed && !isErased(lesson) && (
        <p class="note yellow">No person here has read this prose, and a trial proves only the commands or the diff.</p>
      )}
      <div class="with-side">
        <div class="stack">
          {!isErased(lesson) && (
            <Card title="Claim">
              <Claim lesson={lesson} />
            </Card>
          )}
          <StatusReason lesson={lesson} />
          {diff !== null && (
            <Card title="Proven diff">
              <Diff patch={diff} />
            </Card>
          )}
          {trials.length > 0 && <Trials lesson={lesson} />}
        </div>
        <div class="stack">
          <Timeline history={history} />
          <Drift lesson={lesson} />
          <Reflex lesson={lesson} />
        </div>
      </div>
    </>
  );
}
