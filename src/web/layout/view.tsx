import type { ComponentType } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../../core/errors.ts";
import { ProblemNote } from "../components/notes.tsx";
import { report } from "../data/api.ts";
import { JobList } from "../job-pages/list.tsx";
import { JobPage } from "../job-pages/page.tsx";
import { LessonList } from "../lesson-pages/list.tsx";
import { LessonPage } from "../lesson-pages/page.tsx";
import { SolveList } from "../solve-pages/list.tsx";
import { SolvePage } from "../solve-pages/page.tsx";
import { TrialList } from "../trial-pages/list.tsx";
import { TrialPage } from "../trial-pages/page.tsx";
import { listOf, type Route, SECTIONS, type Section } from "./route.ts";

const VIEWS: Record<Section, [list: ComponentType<{ route: Route }>, page: ComponentType<{ id: string }>]> = {
  lessons: [LessonList, LessonPage],
  trials: [TrialList, TrialPage],
  solves: [SolveList, SolvePage],
  jobs: [JobList, JobPage],
};

export function View({ route }: { route: Route }) {
  return <Main key={`${route.section}/${route.id}`} route={route} />;
}

function Main({ route }: { route: Route }) {
  const { section, id } = route;
  const [List, Page] = VIEWS[section];
  const [error] = useErrorBoundary();
  const main = useRef<HTMLElement>(null);
  // As after a real navigation, Tab and a screen reader start from the top of what is new.
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, []);
  const back = report ? report.subject : listOf(section);
  return (
    <main ref={main} tabIndex={-1}>
      {id && back !== `${section}/${id}` && (
        <a class="back" href={`#/${back}`}>
          ← {report ? "Start of the report" : SECTIONS[section]}
        </a>
      )}
      {error ? (
        <ProblemNote problem={{ message: `This view failed: ${messageOf(error)}.`, hint: "Please report it." }} />
      ) : id ? (
        <Page id={id} />
      ) : (
        <List route={route} />
      )}
    </main>
  );
}
