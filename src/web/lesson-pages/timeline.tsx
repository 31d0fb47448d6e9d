import type { LessonEvent } from "../../core/provenance.ts";
import { STATUS_STYLES } from "../../report/lessons.ts";
import { describeAuthor } from "../../report/provenance.ts";
import { Some } from "../components/fold.tsx";
import { Card } from "../components/layout.tsx";
import { Time } from "../components/links.tsx";

const MOST_EVENTS = 8;

/** Newest first. */
export function Timeline({ history }: { history: readonly LessonEvent[] }) {
  return (
    <Card title="History">
      <Some items={history.toReversed()} most={MOST_EVENTS} noun="events">
        {(shown) => (
          <ol class="timeline">
            {shown.map((event) => (
              <li key={event.record} class={event.status ? STATUS_STYLES[event.status] : "dim"}>
                {event.status && <strong>{event.status}</strong>}
                <p>{event.cause}</p>
                <small>
                  <Time at={event.at} /> · {describeAuthor(event)}
                </small>
              </li>
            ))}
          </ol>
        )}
      </Some>
    </Card>
  );
}
