import { type SolveResult, STOP_REASONS } from "../../core/solve.ts";
import { shortId } from "../../report/paint.ts";
import { describeOutcome } from "../../report/solve.ts";
import { Badge } from "../components/badge.tsx";
import { Heading } from "../components/layout.tsx";
import { Time } from "../components/links.tsx";
import { List, PAGE_SIZE, Pager, pageOf, Row } from "../components/list.tsx";
import { Empty, Loaded } from "../components/notes.tsx";
import { useAnswer } from "../data/use-answer.ts";
import type { Route } from "../layout/route.ts";

type Summary = Pick<SolveResult, "id" | "startedAt" | "task" | "solved" | "stop">;

export function SolveList({ route }: { route: Route }) {
  const end = pageOf(route) * PAGE_SIZE;
  return (
    <>
      <Heading title="Solves" below="An agent proposes patches until a trial confirms one." />
      <Loaded answer={useAnswer<Summary[]>(`solves?limit=${end + 1}`)}>
        {(solves) =>
          solves.length === 0 ? (
            <Empty
              title="No solve yet"
              text="Give an agent a task. Each of its steps, and each trial of its patches, shows here."
              command={'dojo solve --agent claude "Splitting a bill loses a cent"'}
            />
          ) : (
            <>
              <List label="Solves">
                {solves.slice(end - PAGE_SIZE, end).map((solve) => (
                  <Row
                    key={solve.id}
                    to={`solves/${solve.id}`}
                    badge={<OutcomeBadge solve={solve} />}
                    title={solve.task}
                    detail={solve.stop && STOP_REASONS[solve.stop]}
                  >
                    <Time at={solve.startedAt} />
                    <code>{shortId(solve.id)}</code>
                  </Row>
                ))}
              </List>
              <Pager route={route} hasMore={solves.length > end} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

export function OutcomeBadge({ solve }: { solve: Summary }) {
  return <Badge tone={solve.solved ? "green" : solve.stop ? "yellow" : "dim"}>{describeOutcome(solve)}</Badge>;
}
