import { tellingValue } from "../../chaos/breaking-point.ts";
import type { Side } from "../../core/cells.ts";
import { type Chaos, needsInjector } from "../../core/chaos.ts";
import type { Progress, TrialResult } from "../../core/result.ts";
import { commandLine } from "../../shell/quote.ts";
import { findTrial } from "../../store/trials.ts";
import { underControl } from "../../verdict/chaos-control.ts";
import { idsOf } from "../../verdict/test-names.ts";
import type { TrialFacts } from "../../verdict/trial-state.ts";
import type { PreparedTrial, PreparedTrials } from "../context.ts";
import { knownFailing } from "../known-failing.ts";
import type { TrialSpec } from "../spec.ts";
import type { Stage } from "../stage.ts";
import { describeFaults, runWithFaults } from "./chaos-faults.ts";
import { sweepArms } from "./chaos-sweep.ts";

const LONGEST_HEALTH_MESSAGE = 200;

/** Puts the same seeded faults on both arms, after a control that has the services and no faults. */
export const stage: Stage = {
  async prepare(trials, { runToVerdict, runFor }) {
    const [first] = trials;
    const { inputs, fixtures, replayOf } = first.spec;
    // A control that is replayed has no control of its own.
    if (inputs.chaos?.calm) return trials;
    const controls = await runToVerdict(trials.map(controlOf) as PreparedTrials);
    const original = replayOf?.result?.storm;
    let [chaos, sweep] = [inputs.chaos, original?.sweep ?? null];
    if (fixtures?.ranged && controls[0]?.grid["new/new"].passed) {
      sweep = await sweepArms(first, fixtures.ranged, runFor);
      chaos = fixtures.ranged.at(tellingValue(sweep, [sweep.baseline, sweep.candidate]));
    }
    const asked = (fixtures?.asked ?? original?.asked ?? chaos?.fixtures ?? []).map(first.context.redact.quickly);
    first.context.baselineRuns.clear();
    return trials.map(({ spec, context }, at) => ({
      spec: {
        ...spec,
        inputs: { ...spec.inputs, chaos },
        control: { result: controls[at] as TrialResult, sweep, asked },
      },
      context,
    })) as PreparedTrials;
  },

  hooks({ spec, context }) {
    const chaos = spec.inputs.chaos as Chaos;
    const faults = describeFaults(chaos).map((fault) => ({ fault, fired: { old: 0, new: 0 } }));
    const healthChecks = new Map<string, Partial<Record<Side, string>>>();
    return {
      facts: { underFaults: !chaos.calm, ...excusedByControl(spec) },
      needsOwnRuns: !chaos.calm,
      run(request, next) {
        const wanted = request.withoutFaults ? { ...chaos, calm: true } : chaos;
        return needsInjector(wanted) ? runWithFaults(wanted, context, request, next) : next(request);
      },
      async onRun(side, outcome) {
        for (const [at, { fired }] of faults.entries()) fired[side] += outcome.observation.fired?.[at] ?? 0;
        for (const [{ kind, name }, message] of outcome.messages) {
          if (kind !== "health-check") continue;
          const said = (await context.redact(message)).trim().slice(0, LONGEST_HEALTH_MESSAGE);
          healthChecks.set(name, { ...healthChecks.get(name), [side]: said });
        }
      },
      report(result) {
        if (spec.control === undefined) return result;
        const { result: control, sweep, asked } = spec.control;
        const { id, verdict, reason } = control;
        const lastChecks = [...healthChecks].map(([name, said]) => ({ name, said }));
        return {
          ...result,
          ...underControl(result, control, faults),
          notices: [...result.notices, ...control.notices.filter(({ code }) => code === "both-failed")],
          storm: { sweep, asked, faults, probes: lastChecks, control: { id, verdict, reason } },
        };
      },
    };
  },
};

/** To fail under faults on both sides is what the trial looks for, so only what fails without them is ignored. */
function excusedByControl({ control, inputs, settings }: TrialSpec): Partial<TrialFacts> {
  if (control === undefined || !inputs.ignoreExisting) return {};
  const listed = knownFailing(settings.known_failing ?? []);
  const existing = new Set(
    control.result.tests.knownFailing.flatMap((test) => idsOf(test, commandLine(control.result.command))),
  );
  return { ignoreExisting: false, isKnownFailing: (test) => listed(test) || existing.has(test) };
}

function controlOf({ spec, context }: PreparedTrial): PreparedTrial {
  const { inputs, replayOf } = spec;
  const original = replayOf?.result?.storm?.control;
  const onProgress = (progress: Progress): void =>
    context.options.onProgress?.({ ...progress, activity: `control, ${progress.activity}` });
  return {
    spec: {
      ...spec,
      inputs: { ...inputs, chaos: { ...(inputs.chaos as Chaos), calm: true }, repeat: 1, metric: null },
      replayOf: original ? findTrial(context.checkout.store, original.id) : replayOf,
    },
    context: { ...context, options: { ...context.options, newId: undefined, onProgress } },
  };
}
