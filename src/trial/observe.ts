import { stripVTControlCharacters } from "node:util";
import { fileOfTest, HELD_OUT, isAside, type Observation, PROBES, type TestState } from "../core/evidence.ts";
import type { Redact } from "../process/redact.ts";
import { startFailureOf } from "../runners/output-patterns.ts";
import type { Execution, Executor } from "./executor.ts";
import type { RealityPair } from "./reality-pair.ts";
import type { TrialSpec } from "./spec.ts";
import { type Bout, runSide } from "./stages/contest.ts";
import { runHeldOut } from "./stages/held-out.ts";

export interface Rig {
  trial: TrialSpec;
  realityPair: RealityPair;
  executor: Executor;
  redact: Redact;
}

/** The command's own run is absent when only held-out checks were asked for. */
export interface Observed extends Partial<Bout> {
  observation: Observation;
}

/** Runs the command and the held-out checks on a tree, or the part of them that `scope` names. */
export async function observeTree(
  rig: Rig,
  execution: Execution,
  scope?: ReadonlySet<string>,
  skipMain = false,
): Promise<Observed> {
  const only = scope && [...scope].filter((file) => !isAside(file));
  const probesOnly = (skipMain || only?.length === 0) && scope?.has(PROBES);
  const { main, control, rewrote }: Partial<Bout> =
    (skipMain || only?.length === 0) && !probesOnly ? {} : await runMain(rig, { ...execution, only, probesOnly });
  const heldOut =
    (scope && !scope.has(HELD_OUT)) || rig.trial.question.contest ? new Map() : await runChecks(rig, execution);
  if (main === undefined)
    return { main, observation: { succeeded: true, tests: heldOut, scope, durationMs: 0, timedOut: false } };

  const { exitCode, output, setupFailed, durationMs, timedOut } = main.run;
  // The tests that stand for a check do not show that it could be run.
  const lacksCheck = Boolean(rig.trial.question.contest?.check) && exitCode === 127;
  const reported = [...main.tests.keys()].some((test) => fileOfTest(test) !== PROBES);
  const startFailure = setupFailed
    ? "setup-failed"
    : startFailureOf(rig.trial.resolved, exitCode, stripVTControlCharacters(output), reported && !lacksCheck);
  const tests = heldOut.size === 0 ? main.tests : new Map([...main.tests, ...heldOut]);
  const succeeded = exitCode === 0 && startFailure === undefined;
  const { metric } = main;
  return {
    main,
    control,
    observation: { succeeded, tests, scope, durationMs, timedOut, startFailure, metric, rewrote },
  };
}

async function runMain(rig: Rig, execution: Execution): Promise<Bout> {
  const { contest } = rig.trial.question;
  return contest ? runSide(rig, contest, execution) : { main: await rig.executor.execute(execution) };
}

async function runChecks({ trial, realityPair, executor }: Rig, execution: Execution): Promise<Map<string, TestState>> {
  const states = new Map<string, TestState>();
  for (const check of trial.heldOut) {
    const startedAtMs = Date.now();
    try {
      states.set(
        check.id,
        (await runHeldOut(check, executor, { ...execution, timeoutMs: trial.question.timeoutMs })) ?? "error",
      );
    } finally {
      // A reality is in a folder that an agent can read, so nothing of the check may stay there.
      await realityPair.scrub(execution.side, execution.tree, startedAtMs);
    }
  }
  return states;
}
