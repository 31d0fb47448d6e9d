import { DojoError } from "../../core/errors.ts";
import { lessonLabel } from "../../core/lesson.ts";
import { statusFromRecords } from "../../lesson/status.ts";
import type { Store } from "../../store/open.ts";
import { isPurged, recordsOf } from "../../store/records.ts";

/** No trial brings back a lesson that was retired or purged. */
export function refuseIfWithdrawn(store: Store, id: string): void {
  if (isPurged(store, id)) throw purgedError(id);
  const { status, reason } = statusFromRecords(recordsOf(store, id));
  if (status !== "retired") return;
  const hint = `A person can bring it back with \`dojo lesson promote ${lessonLabel(id)}\`.`;
  throw new DojoError("bad_lesson", `Lesson ${lessonLabel(id)} was ${reason}.`, hint);
}

export function purgedError(id: string): DojoError {
  return new DojoError(
    "bad_lesson",
    `Lesson ${lessonLabel(id)} was purged.`,
    "To claim it again, add it with a reworded insight.",
  );
}
