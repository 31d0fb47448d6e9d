import { addLesson, addLessonFromTrial } from "../../app/manage-lessons/add.ts";
import { renderAttempt } from "../../report/lessons.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { exitCodeOf, proving } from "../prove-command.ts";

export async function run(flags: Flags): Promise<number> {
  const trial = flags.text("from");
  if (trial === undefined) flags.refuse(["trigger", "attach-diff"], "without --from");
  else flags.refuse(["avoid", "prefer", "check", "given", "skill", "step", "reset", "chaos"], "with --from");
  const common = { insight: flags.text("insight") ?? "", scope: flags.all("scope"), watch: flags.all("watch") };
  const [avoid, prefer, check, given, skill] = ["avoid", "prefer", "check", "given", "skill"].map((name) =>
    flags.text(name),
  );
  const attempt = await proving(flags, (options) =>
    trial === undefined
      ? addLesson(
          { ...common, avoid, prefer, check, given, skill, steps: flags.all("step"), chaos: flags.all("chaos") },
          options,
        )
      : addLessonFromTrial(
          { ...common, trial, trigger: flags.text("trigger"), attachDiff: flags.isOn("attach-diff") },
          options,
        ),
  );
  print(flags, attempt, renderAttempt);
  return exitCodeOf([attempt]);
}
