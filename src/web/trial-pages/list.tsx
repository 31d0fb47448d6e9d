import { useContext } from "preact/hooks";
import { type TrialSummary, VERDICTS } from "../../core/result.ts";
import { shortId } from "../../report/paint.ts";
import { commandLine } from "../../shell/quote.ts";
import { Badge, VerdictBadge } from "../components/badge.tsx";
import { Heading } from "../components/layout.tsx";
import { Time } from "../components/links.tsx";
import { Filter, List, PAGE_SIZE, Pager, pageOf, Row } from "../components/list.tsx";
import { Empty, Loaded } from "../components/notes.tsx";
import { Repository } from "../data/repository.ts";
import { useAnswer } from "../data/use-answer.ts";
import type { Route } from "../layout/route.ts";

/** The most that the API lists. */
const MOST_TRIALS = 10_000;

export function TrialList({ route }: { route: Route }) {
  const [verdict, end] = [route.query.get("verdict"), pageOf(route) * PAGE_SIZE];
  const answer = useAnswer<TrialSummary[]>(`trials?limit=${verdict ? MOST_TRIALS : Math.min(MOST_TRIALS, end + 1)}`);
  return (
    <>
      <Heading title="Trials" below="Each asks one question: did this change help?" />
      <Loaded answer={answer}>
        {(all) => {
          if (all.length === 0)
            return (
              <Empty
                title="No trial yet"
                text="Change something, and Dojo runs your tests with and without it. It shows here as it runs."
                command="dojo trial"
              />
            );
          const trials = all.filter((trial) => !verdict || trial.verdict === verdict);
          return (
            <>
              <Filter route={route} term="verdict" choices={VERDICTS} />
              {trials.length === 0 ? (
                <Empty title="No trial has this verdict" text="Choose another, or all." />
              ) : (
                <List label="Trials">
                  {trials.slice(end - PAGE_SIZE, end).map((trial) => (
                    <TrialRow key={trial.id} trial={trial} />
                  ))}
                </List>
              )}
              <Pager route={route} hasMore={trials.length > end} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function TrialRow({ trial: { id, verdict, baseline, candidate, command, chaos, startedAt } }: { trial: TrialSummary }) {
  const { jobs } = useContext(Repository);
  const isRunning = verdict === null && jobs.data?.some((job) => job.id === id && job.state === "running");
  return (
    <Row
      to={`trials/${id}`}
      badge={isRunning ? <Badge tone="cyan">running</Badge> : <VerdictBadge verdict={verdict} />}
      title={`${baseline} → ${candidate}`}
      detail={
        <>
          <code>{commandLine(command)}</code>
          {chaos && ` ${chaos.calm ? "as the control for" : "under"} ${chaos.fixtures.join(" with ")}`}
        </>
      }
    >
      <Time at={startedAt} />
      <code>{shortId(id)}</code>
    </Row>
  );
}
