import { SIDES, type Side } from "../../core/cells.ts";
import type { Build } from "../../ecosystems/builds.ts";
import { recordsReads } from "../../reality/access-times.ts";
import { resolveCommand } from "../../runners/resolve-command.ts";
import type { PreparedTrial } from "../context.ts";
import { buildsOnlyAfterTests, isBuiltAnyway, readsEveryFile } from "./by-command.ts";
import { isImportedByPath } from "./mentions.ts";
import { isSmallEnough, orphansOf } from "./output-copy.ts";
import type { BuildPlan } from "./plan.ts";
import { mayBeLoaded } from "./search.ts";

/** What becomes of each build. The runs may add to these. */
export interface Decisions {
  /** Dojo runs these before the command. */
  needed: Set<Build>;
  /** The command or `setup` makes these itself. */
  byCommand: Set<Build>;
  /** Each reality gets its own copy of these, to see what a run does with them. */
  copied: Set<Build>;
  /** The tests may load these, which is all that can be known, and no command makes them. */
  doubtful: Set<Build>;
  /** Output that a run writes is written before its tests. */
  trustsRewrites: boolean;
  /** Adds a build to those that are needed, with those that it is made from. */
  need(build: Build): void;
  orphans(build: Build, side: Side): string[];
}

/** What can be decided before any run. */
export async function decide(trial: PreparedTrial, { builds, facts }: BuildPlan): Promise<Decisions> {
  const { resolved, settings } = trial.spec;
  const absent: Record<Side, string[]> = { old: [], new: [] };
  const decisions: Decisions = {
    needed: new Set(),
    byCommand: new Set(),
    copied: new Set(),
    doubtful: new Set(),
    trustsRewrites: true,
    orphans: (build, side) => orphansOf(build, absent[side], facts),
    need(build) {
      decisions.needed.add(build);
      const inputs = new Set(build.needs);
      for (const input of inputs) {
        for (const each of input.needs ?? []) inputs.add(each);
        const isStale = input.outputs.length > 0 && input.sources.length > 0;
        const isAbsent = input.outputs.length === 0 && Boolean(input.name && input.promised?.length);
        if ((isStale || isAbsent) && input.command.new !== undefined) decisions.needed.add(input);
      }
    },
  };
  const stale = builds.filter(
    (build) => build.isAlwaysNeeded || (build.outputs.length > 0 && build.sources.length > 0),
  );
  if (stale.length === 0) return decisions;

  for (const side of SIDES)
    for (const path of facts.sources) if (!(await facts.trees[side].id(path))) absent[side].push(path);
  decisions.trustsRewrites = !buildsOnlyAfterTests(resolved);
  const setup = settings.setup === undefined ? [] : (await resolveCommand(settings.setup, "", facts.trees.new)).calls;
  const calls = [...setup, ...(decisions.trustsRewrites ? resolved.calls : [])];
  const canWatch = recordsReads(trial.context.realityPair.realities.new.slot.home);
  for (const build of stale) {
    const isSmall = !build.namesCheckout && isSmallEnough(build, facts);
    const hasCommand = SIDES.every((side) => build.command[side] !== undefined);
    if (await isBuiltAnyway(build, calls, facts.trees.new)) {
      decisions.byCommand.add(build);
      if (isSmall && SIDES.some((side) => decisions.orphans(build, side).length > 0)) decisions.copied.add(build);
    } else if (build.isAlwaysNeeded || (hasCommand && (await isImportedByPath(build, trial, facts)))) {
      decisions.need(build);
    } else if (canWatch && isSmall) {
      if (!readsEveryFile(resolved) || (await mayBeLoaded(build, trial))) decisions.copied.add(build);
    } else if (!build.isGuess && (await mayBeLoaded(build, trial))) {
      if (hasCommand) decisions.need(build);
      else if (settings.setup === undefined) decisions.doubtful.add(build);
    }
  }
  return decisions;
}
