import { decide } from "../builds/decide.ts";
import { noticesOf, obstacleOf } from "../builds/describe.ts";
import { planBuilds } from "../builds/plan.ts";
import { BuiltFiles } from "../builds/run-builds.ts";
import { BuildTracker } from "../builds/tracker.ts";
import type { PreparedTrial } from "../context.ts";
import type { RealityPair } from "../reality-pair.ts";
import type { RunOutcome } from "../run-request.ts";
import type { Stage } from "../stage.ts";

/** What was learned in a control or an earlier search holds for each later run in the same realities. */
const trackers = new WeakMap<RealityPair, Promise<BuildTracker>>();

/** Gives each arm build output of its own, where the tests load output that is built from changed source. */
export const stage: Stage = {
  hooks(trial) {
    const { spec, context } = trial;
    const { realityPair } = context;
    let tracker: BuildTracker | undefined;
    return {
      async run(request, next) {
        const { side, tree, timeoutMs } = request;
        tracker = await trackerFor(trial);
        let unbuilt: RunOutcome | undefined;
        for (let { isRetry } = request; ; isRetry = true) {
          if (request.scope?.units.size !== 0 && tracker.mustBuildOwnTreeFirst(side, tree))
            await realityPair.run(side, spec.inputs.cells[`${side}/${side}`], {
              command: "true",
              folder: "",
              timeoutMs,
            });
          const outcome = await next({ ...request, isRetry });
          if (tracker.abandonsBuild(side, tree)) {
            if (unbuilt && tracker.buildsOf(side).length === 0) return unbuilt;
            continue;
          }
          unbuilt ??= outcome;
          if (outcome.processes.length > 0 && (await tracker.review(side, tree, outcome))) continue;
          const reason = obstacleOf(tracker, spec);
          if (reason === undefined) realityPair.obstacles.delete("output-not-built");
          else realityPair.obstacles.set("output-not-built", reason);
          return outcome;
        }
      },
      report(result) {
        const notices = tracker ? noticesOf(tracker, spec) : [];
        if (notices.length > 0) Object.values(realityPair.realities).forEach(BuiltFiles.discardAll);
        return { ...result, notices: [...result.notices, ...notices] };
      },
    };
  },
};

function trackerFor(trial: PreparedTrial): Promise<BuildTracker> {
  const { realityPair } = trial.context;
  const start = async (): Promise<BuildTracker> => {
    const plan = await planBuilds(trial);
    const tracker = new BuildTracker(trial, plan, await decide(trial, plan));
    realityPair.preparationFor = (side, tree) => tracker.preparationFor(side, tree);
    return tracker;
  };
  const tracker = trackers.get(realityPair) ?? start();
  trackers.set(realityPair, tracker);
  return tracker;
}
