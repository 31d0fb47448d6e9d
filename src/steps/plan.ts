import type { Command } from "../core/result.ts";
import { isCheck } from "../core/steps.ts";
import type { ListedFiles } from "../git/reader.ts";
import { commandLine } from "../shell/quote.ts";
import { Planner } from "./planner.ts";
import { kindOf, leavesOf, type StepPlan } from "./step.ts";

const POSIX_SHELL = /(?:^|\/)(?:ba|da)?sh$/;

/** Undefined for a command of one step and no pipe, which runs as it is. Nothing is run to find out. */
export async function planSteps(
  command: Command,
  folder: string,
  files: ListedFiles,
  hasOwnScriptShell = false,
): Promise<StepPlan | undefined> {
  const [program = "", flag, script = ""] = typeof command === "string" ? [] : command;
  const isShellCall = command.length === 3 && flag === "-c" && POSIX_SHELL.test(program);
  const [shell, line] = isShellCall ? [program, script] : ["/bin/sh", commandLine(command)];
  const planner = new Planner(files, hasOwnScriptShell);
  const { marked } = await planner.mark(line, { folder, isLast: true, isOptional: false });
  const { steps, scripts, recipes, repeatsScript } = planner;
  if (marked === undefined) return undefined;

  const leaves = leavesOf(steps).filter(({ isSpare }) => !isSpare);
  const hasPipe = [marked, ...[...scripts, ...recipes].map((each) => each.marked)].some((each) =>
    each.includes("dojo_piped"),
  );
  if (leaves.length < 2 && !hasPipe && !repeatsScript && recipes.length === 0) return undefined;
  // With no test in sight, the last step that is no check is what the command is judged by.
  const last = leaves.findLast(({ kind }) => !isCheck(kind));
  if (last?.kind === "other" && !leaves.some(({ kind }) => kind === "test"))
    Object.assign(last, { kind: "test", isMinor: false });
  for (const step of steps) step.kind = kindOf(step);
  return { steps, shell, marked, scripts, recipes };
}
