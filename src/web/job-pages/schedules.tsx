import type { ScheduleView } from "../../core/job.ts";
import { quote } from "../../shell/quote.ts";
import { Badge } from "../components/badge.tsx";
import { Card } from "../components/layout.tsx";
import { Time } from "../components/links.tsx";
import { Loaded, Prose } from "../components/notes.tsx";
import { useAnswer } from "../data/use-answer.ts";

export function Schedules() {
  return (
    <Card title="Schedules">
      <Loaded answer={useAnswer<ScheduleView[]>("schedules")}>
        {(schedules) =>
          schedules.length === 0 ? (
            <p class="dim">
              <Prose text="None. A `[[schedules]]` table in `.hardknock/config.toml` can verify stale lessons each night." />
            </p>
          ) : (
            <ul class="entries">
              {schedules.map((schedule) => (
                <Entry key={schedule.name} schedule={schedule} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Entry({ schedule: { name, cron, run, approved, next } }: { schedule: ScheduleView }) {
  return (
    <li>
      <p class="meta">
        <strong>{name}</strong>
        <code>{cron}</code>
        <code>dojo {run.replace(/^dojo\s+/, "")}</code>
        {!approved && <Badge tone="yellow">not approved</Badge>}
      </p>
      {!approved ? (
        <small>
          It came with the repository, and runs only after <code>dojo schedule approve {quote(name)}</code>
        </small>
      ) : (
        <small>
          {next ? (
            <>
              Next at <Time at={next} />
            </>
          ) : (
            "Never due"
          )}
        </small>
      )}
    </li>
  );
}
