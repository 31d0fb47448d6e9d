import { DojoError } from "../core/errors.ts";
import type { Command } from "../core/result.ts";
import { lastLines } from "../core/words.ts";
import { excerptOf } from "../report/excerpt.ts";
import { commandLine } from "../shell/quote.ts";
import { nothingRuns } from "../verdict/plan.ts";
import type { TrialState } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import { leftOutHint } from "./notices.ts";
import type { CellFailure } from "./run-cell.ts";

const SERVICE_FAILED = /\[dojo: the service \S+ did not become ready/;
/** Enough to reach the message above a stack trace. */
const SERVICE_LINES = 24;

/** A trial that tested nothing gets an error and never a verdict. */
export function requireSomeTest(
  { spec, context }: PreparedTrial,
  state: TrialState,
  failures: ReadonlyMap<string, CellFailure>,
  typed: Command,
): void {
  if (context.realityPair.obstacles.size > 0) return;
  const [command, hint] = [commandLine(typed), leftOutHint(context.untrackedFiles.leftBehind)];
  const log = failures.get(state.cells["new/new"])?.log ?? "";
  const tail = lastLines(excerptOf(log), 6);
  const output = tail === "" ? "." : `:\n${tail}`;
  switch (nothingRuns(state)) {
    case "not-found":
      throw new DojoError(
        "command_not_found",
        `\`${command}\` could not be run${output}`,
        `Check that it is installed${spec.inputs.sandbox ? ", and that the sandbox may read it (`sandbox_read`)" : ""}. ${hint}`,
      );
    case "no-tests":
      throw new DojoError(
        "no_tests",
        `\`${command}\` ran no test on either side${output}`,
        "Check its paths and filters.",
      );
    case "setup-failed":
      if (SERVICE_FAILED.test(log)) {
        const hint = "It must listen on $PORT, or say when it is ready. See its fixture with `dojo chaos show`.";
        throw new DojoError("setup_failed", `A service failed on both sides:\n${lastLines(log, SERVICE_LINES)}`, hint);
      }
      throw new DojoError(
        "setup_failed",
        `\`setup\` failed on both sides${output}`,
        "Mend that setting, and commit it.",
      );
  }
}
