import type { Side } from "../../core/cells.ts";
import {
  CELL_OF,
  CHECK_AGAINST,
  CONNECTION_FAILED,
  type Contest,
  type Contestant,
  cellKeys,
} from "../../core/contest.ts";
import { DojoError } from "../../core/errors.ts";
import type { TestState } from "../../core/evidence.ts";
import { lastLines } from "../../core/words.ts";
import type { RealityRun } from "../../reality/reality.ts";
import { commandLine } from "../../shell/quote.ts";
import { describeScores, scoresOf } from "../../verdict/contest-scores.ts";
import type { PreparedTrial } from "../context.ts";
import { outcomeOf } from "../run-command.ts";
import type { LoggedProcess, Run, RunOutcome, RunRequest } from "../run-request.ts";
import type { Stage } from "../stage.ts";
import { changedFiles } from "./contest-rewrites.ts";

// A sandbox has network counters of its own. These are OutNoRoutes, AttemptFails and NoPorts.
const FAILED_CONNECTIONS = "^(Ip:( [0-9]+){11}|Tcp:( -?[0-9]+){6}|Udp: [0-9]+) [1-9]";
// All in one process tree, so that the check can reach a server that the command started.
const SCRIPT = `
[ -z "$6" ] || trap 'grep -Eqs "${FAILED_CONNECTIONS}" /proc/net/snmp && echo "${CONNECTION_FAILED}"' EXIT
run() { /bin/sh -c "$1"; }
without_faults() (eval "$DOJO_CALM"; unset DOJO_REPORT; run "$1")
without_faults "$1" || { echo "[dojo: the reset failed]"; exit 1; }
[ -z "$2" ] || { without_faults "$2"; echo "[dojo: that was the given command, exit $?]"; }
run "$3"; status=$?
[ -n "$4" ] || exit $status
echo "[dojo: exit $status; now the check]"
without_faults "$4" && { [ "$5" != prefer ] || exit $status; }
`;
const RESET_FAILED = /\[dojo: the reset failed\]\n$/;
const OWN_FAILURE =
  /^(?:[\s\S]*\[dojo: that was the given command, exit \d+\]\n)?([\s\S]*\S[\s\S]*?)\[dojo: exit [1-9]\d*; now/;

type RunContestant = (contestant: Contestant, check: string | null) => Promise<RunOutcome>;

/** Compares two commands on one tree, in place of two trees under one command. */
export const stage: Stage = {
  hooks(trial) {
    const { inputs } = trial.spec;
    const contest = inputs.contest as Contest;
    return {
      facts: { contest, cells: cellKeys(inputs) },
      needsOwnRuns: true,
      run: (request, next) =>
        runSide(trial, contest, request.side, (contestant, check) =>
          runContestant(trial, { ...contest, check }, contestant, request, next),
        ),
      report(result, state) {
        const scores = scoresOf(state, contest);
        return { ...result, scores, reason: describeScores(scores) };
      },
    };
  },
};

/** A check is the only judge where there is one, and the baseline's side then also runs the check after doing nothing. */
async function runSide(trial: PreparedTrial, contest: Contest, side: Side, run: RunContestant): Promise<RunOutcome> {
  const { avoid, check } = contest;
  const first = await run(side === "new" ? "prefer" : avoid === null ? "nothing" : "avoid", check);
  const own = first.processes[0]?.run;
  if (own === undefined) return first;
  const helped = own.exitCode === 0 || [...first.observation.tests.values()].includes("pass");
  const rewrote = side === "new" && helped ? await rewrittenByPrefer(trial, check, run) : undefined;
  if (check === null) return { ...first, observation: { ...first.observation, rewrote } };

  const idle = side === "old" && avoid !== null ? await run("nothing", check) : undefined;
  const tests = new Map([[CHECK_AGAINST.nothing, stateOf(idle ?? first)]]);
  if (avoid !== null) tests.set(CHECK_AGAINST.avoid, stateOf(first));
  const [, complaint] = OWN_FAILURE.exec(lastLines(own.output, 200)) ?? [];
  const messages = new Map(complaint ? [...tests.keys()].map((test) => [test, lastLines(complaint, 14)]) : []);
  // Only the exit code speaks here, and not what a test runner printed on the way.
  const startFailure = own.setupFailed ? "setup-failed" : own.exitCode === 127 ? "not-found" : undefined;
  const succeeded = own.exitCode === 0 && startFailure === undefined;
  const outcome = outcomeOf(own, { ...first.observation, tests, succeeded, startFailure, rewrote }, messages);
  if (idle === undefined) return outcome;
  const logged = (each: RealityRun): LoggedProcess => ({ run: each, passed: each.exitCode === 0 });
  const idleRuns = idle.processes.map((each) => ({ ...logged(each.run), cell: CELL_OF.nothing }));
  return { ...outcome, processes: [logged(own), ...idleRuns] };
}

function stateOf({ processes, observation }: RunOutcome): TestState {
  return processes[0]?.run.exitCode === 0 && ![...observation.tests.values()].includes("fail") ? "pass" : "fail";
}

/** Called after a run of `prefer`. `setup`, `given` and the check may change files too, so further runs tell them apart. */
async function rewrittenByPrefer(
  { context }: PreparedTrial,
  check: string | null,
  run: RunContestant,
): Promise<string[]> {
  const changed = await changedFiles(context);
  if (changed.size === 0) return [];
  const changedBy = async (contestant: Contestant): Promise<Map<string, string>> => {
    await run(contestant, null);
    return changedFiles(context);
  };
  const after = check === null ? changed : await changedBy("prefer");
  const before = await changedBy("nothing");
  return [...after].filter(([path, state]) => before.get(path) !== state).map(([path]) => path);
}

async function runContestant(
  { spec: { inputs }, context }: PreparedTrial,
  { avoid, check, given, reset }: Contest,
  contestant: Contestant,
  request: RunRequest,
  next: Run,
): Promise<RunOutcome> {
  const line = { avoid, nothing: "", prefer: commandLine(inputs.command) }[contestant];
  const lines = [reset, given, line, check].map((each) => each ?? "");
  const outcome = await next({
    ...request,
    command: ["/bin/sh", "-c", SCRIPT, "dojo", ...lines, contestant, inputs.sandbox ? "sandboxed" : ""],
    folder: inputs.folder,
    byExitCode: check !== null,
  });
  const log = outcome.processes[0]?.run.output ?? "";
  if (!RESET_FAILED.test(log)) return outcome;
  const output = lastLines(await context.redact(log.replace(RESET_FAILED, "")), 6);
  throw new DojoError(
    "setup_failed",
    `The --reset command failed${output ? `:\n${output}` : "."}`,
    "Mend it, and try again.",
  );
}
