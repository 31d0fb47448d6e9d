import { useContext } from "preact/hooks";
import type { Overview } from "../../core/detail.ts";
import { isErased, LESSON_STATUSES, type Lesson, lessonLabel } from "../../core/lesson.ts";
import { describeConfidence } from "../../core/words.ts";
import { StatusBadge } from "../components/badge.tsx";
import { Heading } from "../components/layout.tsx";
import { Filter, List, PAGE_SIZE, Pager, pageOf, Row } from "../components/list.tsx";
import { Empty, Loaded } from "../components/notes.tsx";
import { Repository } from "../data/repository.ts";
import { useAnswer } from "../data/use-answer.ts";
import type { Route } from "../layout/route.ts";
import { Search } from "./search.tsx";

const FIRST_LESSON = `dojo lesson add "A plain migration fails on tenant locks" \\
  --avoid "npm run migrate" \\
  --prefer "npm run migrate -- --online" \\
  --check "npm run schema:check"`;

export function LessonList({ route }: { route: Route }) {
  const [q, status, page] = [route.query.get("q"), route.query.get("status"), pageOf(route)];
  const terms = { ...(q && { q }), ...(status && { status }), offset: `${(page - 1) * PAGE_SIZE}` };
  const answer = useAnswer<Lesson[]>(`lessons?limit=${PAGE_SIZE + 1}&${new URLSearchParams(terms)}`);
  const { overview } = useContext(Repository);
  const hasNone = overview && Object.keys(overview.lessons).length === 0;
  return (
    <>
      <Heading title="Lessons" below={describeCounts(overview) || "Claims, and the trials behind them."} />
      {!hasNone && (
        <div class="toolbar">
          <Search route={route} />
          <Filter route={route} term="status" choices={LESSON_STATUSES} />
        </div>
      )}
      <Loaded answer={answer}>
        {(lessons) => (
          <>
            {lessons.length > 0 ? (
              <List label="Lessons">
                {lessons.slice(0, PAGE_SIZE).map((lesson) => (
                  <LessonRow key={lesson.id} lesson={lesson} />
                ))}
              </List>
            ) : hasNone || !(q || status || page > 1) ? (
              <Empty
                title="No lesson yet"
                text="Name a command that fails and one that works, and Dojo puts it to the test. `dojo sync` fetches your team's lessons."
                command={FIRST_LESSON}
              />
            ) : (
              <Empty
                title={q ? "No lesson matches" : status ? `No lesson is ${status}` : "No more lessons"}
                text={q ? "Try fewer words, or paste the error itself." : "Choose another status, or all."}
              />
            )}
            <Pager route={route} hasMore={lessons.length > PAGE_SIZE} />
          </>
        )}
      </Loaded>
    </>
  );
}

function describeCounts(overview: Overview | undefined): string {
  return LESSON_STATUSES.flatMap((status) => {
    const total = overview?.lessons[status];
    return total ? `${total.toLocaleString("en")} ${status}` : [];
  }).join(" · ");
}

function LessonRow({ lesson }: { lesson: Lesson }) {
  const { id, status, insight, scope, reason, confidence, reviewed } = lesson;
  const sureness = status === "proven" && confidence !== null && describeConfidence(confidence);
  return (
    <Row
      to={`lessons/${id}`}
      badge={<StatusBadge status={status} />}
      title={insight}
      detail={
        <>
          {!isErased(lesson) && scope.join() !== "**" && (
            <>
              <code>{scope.join(", ")}</code> ·{" "}
            </>
          )}
          {reason}
        </>
      }
    >
      <span>
        {!reviewed && <span class="yellow">unreviewed{sureness && " · "}</span>}
        {sureness}
      </span>
      <code>{lessonLabel(id)}</code>
    </Row>
  );
}
