import { requirePerson, whoIsCalling } from "../../app/manage-lessons/actor.ts";
import { lessonsToReview } from "../../app/manage-lessons/browse.ts";
import { markReviewed, promoteLesson, retireLesson } from "../../app/manage-lessons/decide.ts";
import { verifyLesson } from "../../app/manage-lessons/verify.ts";
import { explainLesson } from "../../app/manage-lessons/why.ts";
import { DojoError } from "../../core/errors.ts";
import type { Lesson } from "../../core/lesson.ts";
import type { Actor } from "../../core/records.ts";
import { reportFailure } from "../../report/failure.ts";
import { renderAttempt, renderLesson, renderLessons } from "../../report/lessons.ts";
import { painterFor } from "../../report/paint.ts";
import { renderProvenance } from "../../report/provenance.ts";
import { ask } from "../consent.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { proving } from "../prove-command.ts";

export async function run(flags: Flags): Promise<number> {
  const by = await whoIsCalling(process.cwd());
  requirePerson(by, "review lessons");
  const waiting = await lessonsToReview(process.cwd());
  if (waiting.length === 0 || !process.stdin.isTTY || flags.format() === "json") {
    const howTo = "Run this on a terminal to go through them, or use `dojo lesson verify`, `promote` and `retire`.";
    print(flags, waiting, (_, paint) =>
      waiting.length === 0 ? "No lesson waits for review." : `${renderLessons(waiting, paint)}\n${howTo}`,
    );
    return 0;
  }
  for (const [at, lesson] of waiting.entries()) {
    const provenance = await explainLesson({ cwd: process.cwd(), agent: undefined }, lesson.id);
    print(
      flags,
      provenance,
      (_, paint) =>
        `\n${paint("dim", `${at + 1} of ${waiting.length}`)}\n${renderProvenance(provenance, paint, false)}\n`,
    );
    if ((await decideOn(lesson, by, flags)) === "quit") break;
  }
  return 0;
}

async function decideOn(lesson: Lesson, by: Actor, flags: Flags): Promise<"next" | "quit"> {
  const paint = painterFor(process.stdout);
  const decision = { cwd: process.cwd(), id: lesson.id, by, consent: async () => true };
  const isLive = lesson.status === "proven" || lesson.status === "stale";
  const verify = async (): Promise<string> => {
    const attempt = await proving(flags, (options) => verifyLesson(lesson.id, options));
    return renderAttempt(
      attempt.outcome === "proven" ? { ...attempt, ...(await markReviewed(decision)) } : attempt,
      paint,
    );
  };
  const actions: Record<string, () => Promise<string>> = {
    ...(isLive
      ? { accept: async () => renderLesson(await markReviewed(decision), paint, []) }
      : { verify, promote: async () => renderLesson(await promoteLesson(decision), paint, []) }),
    retire: async () => renderLesson(await retireLesson(decision), paint, []),
  };
  const choices = [...Object.keys(actions), "skip", "quit"];
  for (;;) {
    const answer = (await ask(`${choices.map((choice) => choice.replace(/./, "[$&]")).join(", ")}: `)).toLowerCase();
    const choice = choices.find((each) => each.startsWith(answer || "skip"));
    if (choice === "skip" || choice === "quit") return choice === "quit" ? "quit" : "next";
    const action = actions[choice ?? ""];
    try {
      if (action === undefined) continue;
      process.stdout.write(`\n${await action()}\n`);
      return "next";
    } catch (error) {
      if (!(error instanceof DojoError) || error.code === "interrupted") throw error;
      reportFailure(error, false);
    }
  }
}
