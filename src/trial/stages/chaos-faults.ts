import { join } from "node:path";
import { kindOf } from "../../chaos/faults/index.ts";
import { InjectorFiles } from "../../chaos/injector-files.ts";
import { userSettings } from "../../config/user.ts";
import type { Chaos } from "../../core/chaos.ts";
import { testId } from "../../core/test-id.ts";
import { removingAfterwards } from "../../services/leftovers.ts";
import { commandArgv } from "../../shell/quote.ts";
import type { TrialContext } from "../context.ts";
import { outcomeOf } from "../run-command.ts";
import type { LoggedProcess, Run, RunOutcome, RunRequest } from "../run-request.ts";

/** Runs the command under the fault injector. Where only health checks are asked for, it runs the fixture alone. */
export async function runWithFaults(
  chaos: Chaos,
  context: TrialContext,
  request: RunRequest,
  next: Run,
): Promise<RunOutcome> {
  const { side, scope, pairSeed: seed } = request;
  const isFixtureAlone = scope?.units.size === 0;
  if (isFixtureAlone && !scope.checks.has("health-check")) return next(request);
  const { slot } = context.realityPair.realities[side];
  const files = new InjectorFiles(join(slot.dir, "injector"));
  const allowedHosts = (userSettings().chaos_hosts ?? []).map((host) => host.toLowerCase());
  const leftovers = chaos.calm ? [] : chaos.faults.flatMap((fault) => kindOf(fault).leftovers?.(files.scratch) ?? []);
  const wrapLaunch: RunRequest["wrapLaunch"] = ({ command, extraPaths, timeoutMs, ...launch }, start) =>
    start({
      ...launch,
      prepare(env) {
        files.writeRequest({ chaos, seed, root: slot.seenRoot, allowedHosts });
        return launch.prepare?.(env) ?? {};
      },
      command: files.wrap(isFixtureAlone ? [] : commandArgv(command)),
      timeoutMs: chaos.calm ? timeoutMs : Math.min(timeoutMs, chaos.limits.timeMs),
      extraPaths: {
        readable: [...extraPaths.readable, files.folder],
        writable: [...extraPaths.writable, files.scratch],
      },
    });
  const outcome = await removingAfterwards(leftovers, () =>
    next({ ...request, scope: isFixtureAlone ? undefined : scope, wrapLaunch }),
  );
  const { run } = outcome.processes[0] as LoggedProcess;
  const { fired, healthChecks, unstarted } = files.collect();
  const [tests, messages] = [new Map(outcome.observation.tests), new Map(outcome.messages)];
  for (const { name, passed, message } of request.withoutFaults ? [] : healthChecks) {
    tests.set(testId("health-check", "", name), passed ? "pass" : "fail");
    messages.set(testId("health-check", "", name), message);
  }
  const observation = { ...outcome.observation, tests, scope, fired: chaos.faults.map((_, at) => fired[at] ?? 0) };
  // Under faults, a service that cannot start is a failure like any other.
  if (unstarted === undefined || !chaos.calm) return outcomeOf(run, observation, messages);
  return outcomeOf(
    { ...run, setupFailed: true },
    { ...observation, succeeded: false, startFailure: "setup-failed" },
    messages,
  );
}

export function describeFaults({ faults }: Chaos): string[] {
  return faults.map((fault) => kindOf(fault).describe(fault));
}
