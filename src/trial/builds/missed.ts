import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Side } from "../../core/cells.ts";
import type { Build } from "../../ecosystems/builds.ts";
import { summaryOf } from "../../verdict/test-states.ts";
import type { PreparedTrial } from "../context.ts";
import { fromRoot } from "../run-command.ts";
import type { RunOutcome } from "../run-request.ts";
import { isMissedIn, linesOfMissing, placesOf } from "./mentions.ts";
import type { BuildPlan } from "./plan.ts";
import { isNamedByTests } from "./search.ts";

interface JudgedRun {
  side: Side;
  outcome: RunOutcome;
  /** It is the first of a side's own cell. */
  isFirst: boolean;
}

/** The builds for want of whose output a run failed, or skipped a test. */
export async function missedBuilds(
  trial: PreparedTrial,
  { builds, facts }: BuildPlan,
  { side, outcome: { observation, processes, messages }, isFirst }: JudgedRun,
): Promise<Build[]> {
  const hasFailed = processes.some(({ passed }) => !passed);
  const logs = hasFailed ? [...processes.map(({ run }) => run.output), ...messages.values()] : [];
  const text = fromRoot(trial.context, side, logs.join("\n"));
  const lines = linesOfMissing(text);
  const { root } = trial.context.realityPair.realities[side].slot;
  const failedUnits = summaryOf(observation).failing.map(({ unit }) => unit);
  const isMissed = async (build: Build): Promise<boolean> => {
    const { outputs, sources, isOptional, name, folder, command } = build;
    const isAbsent = outputs.length === 0;
    if (!isAbsent && sources.length === 0) return false;
    if (isAbsent && isOptional && sources.length > 0 && [...observation.tests.values()].includes("skip")) return true;
    // A test that starts a program may not show why that failed.
    const mayHideCause =
      isFirst && isAbsent && command[side] !== undefined && name !== undefined && folder === facts.folder;
    if (!hasFailed || (lines.length === 0 && !mayHideCause)) return false;
    const places = await placesOf(build, facts);
    // The command has made it, and something else is missing.
    if (isAbsent && places.some((path) => existsSync(join(root, path)))) return false;
    return isMissedIn(lines, build, places, trial) || (mayHideCause && isNamedByTests(build, trial, failedUnits));
  };
  const missed: Build[] = [];
  for (const build of builds) if (await isMissed(build)) missed.push(build);
  return missed;
}
