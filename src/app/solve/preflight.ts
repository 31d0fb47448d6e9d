import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { DojoError } from "../../core/errors.ts";
import type { SolveSpec } from "../../core/solve.ts";
import { escapeRegExp, lastLines } from "../../core/words.ts";
import { excerptOf } from "../../report/excerpt.ts";
import { callsIn } from "../../shell/calls.ts";
import { commandLine } from "../../shell/quote.ts";
import type { PreparedTrial } from "../../trial/context.ts";
import { runFor } from "../../trial/stages/index.ts";

/** A command that is wrong fails at once, so one that is still running by now is taken to be right. */
const LONGEST_MS = 10_000;
const LACKS_FILE = /no such file|can(?:not|'t) (?:find|open)/i;
const NO_PROGRAM = "(?:(?:command )?not found|no such file|permission denied)";
const NPM_LACKS_COMMAND = /^Unknown command: "/m;

/** Runs the test command on the files that a solve starts from, and refuses one that no patch could be judged by. */
export async function preflightSolve(
  { task, command: typed }: SolveSpec,
  { spec, context }: PreparedTrial,
): Promise<void> {
  const { realityPair, redact } = context;
  const { baseline, command, folder, sandbox, seed, timeoutMs } = spec.inputs;
  const line = commandLine(command);
  const paths = callsIn(line)
    .flatMap(({ args }) => args)
    .filter((word) => /^[^-].*[./]/.test(word));
  const root = join(realityPair.realities.old.slot.root, folder);
  const absent = paths.filter((path) => !existsSync(resolve(root, path)));
  // The task may be to write those very tests.
  if ([line, ...absent].some((name) => task.includes(name))) return;
  const runOnce = await runFor({ spec: { ...spec, heldOut: [] }, context });
  const { observation, processes } = await runOnce({
    side: "old",
    tree: baseline.tree,
    pairSeed: seed,
    withoutFaults: true,
    // With no sandbox, a run that is cut short could leave a database half changed.
    timeoutMs: sandbox ? Math.min(timeoutMs, LONGEST_MS) : timeoutMs,
  });
  const run = processes[0]?.run;
  if (!run || run.timedOut || run.setupFailed || observation.tests.size > 0) return;
  const log = stripVTControlCharacters(run.output);
  const { startFailure } = observation;
  const lacksFile = log.split("\n").some((each) => LACKS_FILE.test(each) && absent.some((path) => each.includes(path)));
  // A program that is missed deeper down may be the very bug.
  const isDeeper =
    (run.exitCode === 126 || run.exitCode === 127) &&
    !spec.resolved.calls.some(({ program }) =>
      new RegExp(`(?:^| |')${escapeRegExp(program)}'?: ${NO_PROGRAM}`, "im").test(log),
    );
  const cannotRun =
    (startFailure === "not-found" && !isDeeper) || (run.exitCode !== 0 && (lacksFile || NPM_LACKS_COMMAND.test(log)));
  // A project's own command may have no test to run yet.
  if (!cannotRun && (startFailure !== "no-tests" || typed === undefined)) return;
  const tail = lastLines(excerptOf(log), 6);
  const said = `\`${line}\` ${cannotRun ? "could not be run" : "ran no test"}, so nothing was proposed${tail ? `:\n${tail}` : "."}`;
  throw new DojoError(
    cannotRun ? "command_not_found" : "no_tests",
    await redact(said),
    "Check the command. If it is the proposer that must make it work, quote it in the task.",
  );
}
