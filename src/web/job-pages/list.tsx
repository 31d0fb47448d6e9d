import { useContext } from "preact/hooks";
import { Heading } from "../components/layout.tsx";
import { List } from "../components/list.tsx";
import { Empty, Loaded } from "../components/notes.tsx";
import { Repository } from "../data/repository.ts";
import { JobCard } from "./card.tsx";
import { Schedules } from "./schedules.tsx";

export function JobList() {
  return (
    <>
      <Heading title="Jobs" below="Background and scheduled work. It goes on when this page is closed." />
      <Schedules />
      <Loaded answer={useContext(Repository).jobs}>
        {(jobs) =>
          jobs.length === 0 ? (
            <Empty
              title="No job yet"
              text="Start a trial or a solve in the background, and follow it here."
              command="dojo trial --background"
            />
          ) : (
            <List label="Jobs">
              {jobs.map((job) => (
                <li key={job.id}>
                  <JobCard job={job} isLink />
                </li>
              ))}
            </List>
          )
        }
      </Loaded>
    </>
  );
}
