import type { Side } from "../../core/cells.ts";
import { CHECK_AGAINST, CONNECTION_FAILED, type Contest, type Contestant } from "../../core/contest.ts";
import { DojoError } from "../../core/errors.ts";
import type { TestState } from "../../core/evidence.ts";
import { lastLines } from "../../core/words.ts";
import { commandLine } from "../../shell/quote.ts";
import type { Executed, Execution } from "../executor.ts";
import type { Rig } from "../observe.ts";
import { changedFiles } from "./contest-rewrites.ts";

// A sandbox has network counters of its own. These are OutNoRoutes, AttemptFails and NoPorts.
const FAILED_CONNECTIONS = "^(Ip:( [0-9]+){11}|Tcp:( -?[0-9]+){6}|Udp: [0-9]+) [1-9]";
// All in one process tree, so that the check can reach a server that the command started.
const SCRIPT = `
[ -z "$6" ] || trap 'grep -Eqs "${FAILED_CONNECTIONS}" /proc/net/snmp && echo "${CONNECTION_FAILED}"' EXIT
run() { /bin/sh -c "$1"; }
calmly() (eval "$DOJO_CALM"; unset DOJO_REPORT; run "$1")
calmly "$1" || { echo "[dojo: the reset failed]"; exit 1; }
[ -z "$2" ] || { calmly "$2"; echo "[dojo: that was the given command, exit $?]"; }
run "$3"; status=$?
[ -n "$4" ] || exit $status
echo "[dojo: exit $status; now the check]"
calmly "$4" && { [ "$5" != prefer ] || exit $status; }
`;
const RESET_FAILED = /\[dojo: the reset failed\]\n$/;
const OWN_FAILURE =
  /^(?:[\s\S]*\[dojo: that was the given command, exit \d+\]\n)?([\s\S]*\S[\s\S]*?)\[dojo: exit [1-9]\d*; now/;

export interface Bout {
  main: Executed;
  /** The run that did nothing before the check. */
  control?: Executed;
  /** The tracked files that `prefer` changed. */
  rewrote?: string[];
}

/** Runs one side of a contest. A check is the only judge where there is one, and the baseline's side then has a control. */
export async function runSide(rig: Rig, contest: Contest, execution: Execution): Promise<Bout> {
  const first = await runContestant(rig, contest, execution, contestantOf(execution.side, contest));
  const helped = first.run.exitCode === 0 || [...first.tests.values()].includes("pass");
  const rewrote = execution.side === "new" && helped ? await rewrittenByPrefer(rig, contest, execution) : undefined;
  if (contest.check === null) return { main: first, rewrote };
  const control =
    execution.side === "old" && contest.avoid !== null
      ? await runContestant(rig, contest, execution, "nothing")
      : undefined;
  const stateOf = ({ run, tests }: Executed): TestState =>
    run.exitCode === 0 && ![...tests.values()].includes("fail") ? "pass" : "fail";
  const tests = new Map([[CHECK_AGAINST.nothing, stateOf(control ?? first)]]);
  if (contest.avoid !== null) tests.set(CHECK_AGAINST.avoid, stateOf(first));
  const [, complaint] = OWN_FAILURE.exec(lastLines(first.run.output, 200)) ?? [];
  const messages = new Map(complaint ? [...tests.keys()].map((test) => [test, lastLines(complaint, 14)]) : []);
  return { main: { ...first, tests, messages }, control, rewrote };
}

/** Called after a run of `prefer`. `setup`, `given` and the check may change files too, so further runs tell them apart. */
async function rewrittenByPrefer(rig: Rig, contest: Contest, execution: Execution): Promise<string[]> {
  const changed = await changedFiles(rig);
  if (changed.size === 0) return [];
  const changedBy = async (contestant: Contestant): Promise<Map<string, string>> => {
    await runContestant(rig, { ...contest, check: null }, execution, contestant);
    return changedFiles(rig);
  };
  const after = contest.check === null ? changed : await changedBy("prefer");
  const before = await changedBy("nothing");
  return [...after].filter(([path, state]) => before.get(path) !== state).map(([path]) => path);
}

function contestantOf(side: Side, { avoid }: Contest): Contestant {
  return side === "new" ? "prefer" : avoid === null ? "nothing" : "avoid";
}

async function runContestant(
  { trial, executor, redact }: Rig,
  { avoid, check, given, reset }: Contest,
  execution: Execution,
  contestant: Contestant,
): Promise<Executed> {
  const line = { avoid, nothing: "", prefer: commandLine(trial.question.command) }[contestant];
  const lines = [reset, given, line, check].map((each) => each ?? "");
  const executed = await executor.execute({
    ...execution,
    command: ["/bin/sh", "-c", SCRIPT, "dojo", ...lines, contestant, trial.question.sandbox ? "sandboxed" : ""],
    folder: trial.question.folder,
    byExitCode: check !== null,
  });
  if (!RESET_FAILED.test(executed.run.output)) return executed;
  const output = lastLines(await redact(executed.run.output.replace(RESET_FAILED, "")), 6);
  throw new DojoError(
    "setup_failed",
    `The --reset command failed${output ? `:\n${output}` : "."}`,
    "Mend it, and try again.",
  );
}
