import { useEffect, useState } from "preact/hooks";
import type { Overview } from "../../core/detail.ts";
import type { Job } from "../../core/job.ts";
import { localTime } from "../../report/history.ts";
import type { Report } from "../../report/page-data.ts";
import { ProblemNote } from "../components/notes.tsx";
import { refreshSoon, useChanges } from "../data/changes.ts";
import { Repository } from "../data/repository.ts";
import { useAnswer } from "../data/use-answer.ts";
import { Bar, Sections } from "./bar.tsx";
import { KeyHelp, useKeys } from "./keys.tsx";
import { useRoute } from "./route.ts";
import { View } from "./view.tsx";

/** A job whose process dies writes nothing, so no event tells of it. */
const JOB_CHECK_MS = 3000;

export function LiveApp() {
  const route = useRoute("lessons");
  const cutOff = useChanges();
  const overview = useAnswer<Overview>("overview").data;
  const jobs = useAnswer<Job[]>("jobs");
  const running = jobs.data?.filter(({ state }) => state === "running").length ?? 0;
  const [isHelping, setHelping] = useState(false);
  useKeys(route.section, () => setHelping(true));
  useEffect(() => {
    const timer = running > 0 && !cutOff ? setInterval(refreshSoon, JOB_CHECK_MS) : undefined;
    return () => clearInterval(timer);
  }, [running, cutOff]);
  return (
    <Repository.Provider value={{ overview, jobs, isCutOff: cutOff !== undefined }}>
      <Bar home="lessons" note={overview?.root.split("/").at(-1)} onHelp={() => setHelping(true)}>
        <Sections current={route.section} running={running} />
      </Bar>
      {cutOff && (
        <div class="banner">
          <ProblemNote problem={cutOff} />
        </div>
      )}
      <View route={route} />
      {isHelping && <KeyHelp onClose={() => setHelping(false)} />}
    </Repository.Provider>
  );
}

export function ReportApp({ report: { subject, writtenAt } }: { report: Report }) {
  return (
    <>
      <Bar home={subject} note={`Report of ${localTime(writtenAt)}`} />
      <View route={useRoute(subject)} />
    </>
  );
}
