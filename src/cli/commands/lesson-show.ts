import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { showLesson } from "../../app/manage-lessons/browse.ts";
import { renderLesson } from "../../report/lessons.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  print(
    flags,
    await showLesson({ cwd: process.cwd(), agent: callingAgent() }, flags.text("lesson") ?? ""),
    renderLesson,
  );
  return 0;
}
