import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { listLessons } from "../../app/manage-lessons/browse.ts";
import { LESSON_STATUSES } from "../../core/lesson.ts";
import { renderLessons } from "../../report/lessons.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const status = flags.choice("status", LESSON_STATUSES);
  const viewer = { cwd: process.cwd(), agent: callingAgent() };
  const lessons = await listLessons(viewer, status ? [status] : [], flags.integer("limit", 1, 1_000_000));
  print(
    flags,
    lessons,
    (_, paint) =>
      renderLessons(lessons, paint) || `No lesson ${status ? `is ${status}` : "yet. See `dojo lesson add --help`"}.`,
  );
  return 0;
}
