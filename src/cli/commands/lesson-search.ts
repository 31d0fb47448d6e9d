import { text } from "node:stream/consumers";
import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { findLessons } from "../../app/manage-lessons/browse.ts";
import { DojoError } from "../../core/errors.ts";
import { renderLessons } from "../../report/lessons.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const DEFAULT_LIMIT = 10;

export async function run(flags: Flags): Promise<number> {
  const typed = [...flags.all("text"), ...flags.all("--")].join(" ");
  const query = (typed === "" || typed === "-") && !process.stdin.isTTY ? await text(process.stdin) : typed;
  if (query.trim() === "")
    throw new DojoError("usage", "There is nothing to search for.", "Give some words, or pipe in an error.");
  const lessons = await findLessons(
    { cwd: process.cwd(), agent: callingAgent() },
    query,
    flags.integer("limit", 1, 1000) ?? DEFAULT_LIMIT,
  );
  print(flags, lessons, (_, paint) => renderLessons(lessons, paint) || "No lesson matches.");
  return 0;
}
