import { SIDES } from "../../core/cells.ts";
import type { Notice } from "../../core/result.ts";
import { listSome } from "../../core/words.ts";
import type { Build } from "../../ecosystems/builds.ts";
import type { TrialSpec } from "../spec.ts";
import type { BuildTracker } from "./tracker.ts";

const REMEDY = "name a command that builds it in the `setup` setting";

/** Why no verdict can be fair, if output that the tests need could not be built. */
export function obstacleOf({ failures, unbuilt, decisions }: BuildTracker, { inputs }: TrialSpec): string | undefined {
  const [old, now] = SIDES.map((side) => failures.get(inputs.cells[`${side}/${side}`])?.[0]);
  if (old && now)
    return `the tests need ${outputOf(now.build)}, and ${commandOf(now.build)} fails on both sides: ${REMEDY}`;
  for (const [build, sides] of unbuilt) {
    if (decisions.byCommand.has(build)) continue;
    if (build.outputs.length > 0)
      return `the tests load ${outputOf(build)}, ${whyStale(build, decisions.needed.has(build))}`;
    // Output that only one side misses is that side's own fault.
    if (sides.size === SIDES.length)
      return `the tests need ${outputOf(build)}, and no build for it was found: ${REMEDY}`;
  }
  const [doubtful] = decisions.doubtful;
  return doubtful && `the tests may load ${outputOf(doubtful)}, ${whyStale(doubtful, false)}`;
}

export function noticesOf(tracker: BuildTracker, { inputs }: TrialSpec): Notice[] {
  const builds = [...new Set(SIDES.flatMap((side) => tracker.buildsOf(side)))];
  if (builds.length === 0) return [];
  const failed = SIDES.flatMap((side) => {
    const [failure] = tracker.failures.get(inputs.cells[`${side}/${side}`]) ?? [];
    return failure
      ? [` The ${side === "old" ? "baseline" : "candidate"}'s build of ${outputOf(failure.build)} failed.`]
      : [];
  });
  const listed = listSome(
    builds.map((build) => `${outputOf(build)} with ${commandOf(build)}`),
    4,
  );
  return [
    { code: "built", message: `Each arm builds its own ${listed}, since the tests need that.${failed.join("")}` },
  ];
}

function whyStale({ sources }: Build, hasRun: boolean): string {
  const cause = hasRun ? "the project's build does not make it" : "no build for it was found";
  return `which may be built from the changed ${listSome([...new Set(sources)], 2)}, and ${cause}: ${REMEDY}`;
}

function outputOf({ outputs, promised = [], name, isOptional }: Build): string {
  if (outputs.length > 0) return listSome(outputs, 2);
  if (name === undefined) return isOptional ? "extension modules" : "generated code";
  return promised.length > 0 ? listSome(promised, 2) : "build output";
}

function commandOf({ command }: Build): string {
  return `\`${command.new ?? command.old}\``;
}
