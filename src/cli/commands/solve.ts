import { resumeSolve, solve } from "../../app/solve/solve.ts";
import { MOST_REPEATS } from "../../config/settings.ts";
import { DojoError } from "../../core/errors.ts";
import { exitCodeOfSolve } from "../../core/solve.ts";
import { renderSolve } from "../../report/solve.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { solveChoicesOf } from "../solve-flags.ts";
import { inBackground, withProgress } from "../trial-command.ts";

/** A solve goes on as it began. Only its budgets may change. */
const SETTLED = [
  "agent",
  "model",
  "model-url",
  "provider",
  "chaos",
  "metric",
  "baseline",
  "require",
  "candidates",
  "attempts",
  "repeat",
  "timeout",
  "sandbox",
  "lessons",
];

export async function run(flags: Flags): Promise<number> {
  const [typed, apply] = [flags.text("task"), flags.isOn("apply")];
  const choices = {
    ...solveChoicesOf(flags, "budget"),
    repeat: flags.integer("repeat", 1, MOST_REPEATS),
    lessons: flags.toggle("lessons"),
  };
  if (flags.isOn("resume")) {
    flags.refuse(SETTLED, "with --resume");
    if (choices.command) throw new DojoError("usage", "A command cannot be given with --resume.", "Leave it out.");
  }
  if (flags.isOn("background")) {
    flags.refuse(["resume"], "with --background; use `dojo wait --resume`");
    return inBackground(flags, (jobs, options) =>
      jobs.startSolveJob({ ...choices, task: typed ?? "" }, options, apply),
    );
  }
  const result = await withProgress(flags, (options) =>
    flags.isOn("resume")
      ? resumeSolve(typed, choices.limits, options, apply)
      : solve({ ...choices, task: typed ?? "" }, options, apply),
  );
  print(flags, result, (_, paint) => renderSolve(result, paint));
  return apply && result.solved && !result.applied ? 2 : exitCodeOfSolve(result);
}
