import { verifyLesson, verifyLessons } from "../../app/manage-lessons/verify.ts";
import { renderAttempt } from "../../report/lessons.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { exitCodeOf, proving } from "../prove-command.ts";

export async function run(flags: Flags): Promise<number> {
  const id = flags.text("lesson");
  if (id !== undefined) {
    flags.refuse(["stale", "imported"], "with an id");
    const attempt = await proving(flags, (options) => verifyLesson(id, options));
    print(flags, attempt, renderAttempt);
    return exitCodeOf([attempt]);
  }
  const chosen = (["stale", "imported"] as const).filter((status) => flags.isOn(status));
  const statuses = chosen.length > 0 ? chosen : (["proven", "stale"] as const);
  const attempts = await proving(flags, (options) => verifyLessons(statuses, options));
  print(
    flags,
    attempts,
    (_, paint) =>
      attempts.map((each) => renderAttempt(each, paint)).join("\n\n") || `No lesson is ${statuses.join(" or ")}.`,
  );
  return exitCodeOf(attempts);
}
