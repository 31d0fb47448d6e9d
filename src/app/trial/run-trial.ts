import { randomInt } from "node:crypto";
import type { Settings } from "../../config/settings.ts";
import { DojoError } from "../../core/errors.ts";
import type { Command, TrialResult } from "../../core/result.ts";
import { filesOf } from "../../git/reader.ts";
import { testPaths } from "../../runners/test-paths.ts";
import { usualCommand } from "../../runners/usual-command.ts";
import { SEED_LIMIT } from "../../stats/seeds.ts";
import { cross } from "../../trial/cross.ts";
import { type ArmsRequest, chooseArms } from "./arms.ts";
import { anatomyOf, type Case, type RunOptions, settingsFor } from "./case.ts";
import { type Checkout, withCheckout } from "./checkout.ts";
import { experiment } from "./experiment.ts";

const DEFAULT_TIMEOUT_MS = 600_000;

export interface TrialRequest extends ArmsRequest, RunOptions {
  command?: Command;
  seed?: number;
  repeat?: number;
  timeoutMs?: number;
}

export function runTrial(request: TrialRequest): Promise<TrialResult> {
  request.onProgress?.({ activity: "taking a snapshot" });
  return withCheckout(request.cwd, async (checkout) => experiment(checkout, await frame(checkout, request), request));
}

async function frame(checkout: Checkout, request: TrialRequest): Promise<Case> {
  const { baseline, candidate, diff } = await chooseArms(checkout, request);
  const trees = [baseline.tree, candidate.tree];
  const { settings, overruled } = await settingsFor(checkout, baseline.tree);
  const { command, folder } = await chooseCommand(checkout, request.command, settings, trees);
  const anatomy = await anatomyOf(checkout, command, folder, trees);
  const crossing = await cross({
    ...checkout,
    baseline: baseline.tree,
    candidate: candidate.tree,
    changes: diff.files,
    anatomy,
    testPaths: testPaths(settings.tests),
  });
  const question = {
    baseline,
    candidate,
    ...crossing,
    command,
    folder,
    seed: request.seed ?? randomInt(SEED_LIMIT),
    repeat: request.repeat ?? settings.repeat ?? 1,
    timeoutMs: request.timeoutMs ?? settings.timeout ?? DEFAULT_TIMEOUT_MS,
  };
  const inForce = overruled.filter((name) => name !== "command" || request.command === undefined);
  return { question, diff, anatomy, settings, overruled: inForce };
}

/** A typed command runs where the user stands, a configured one at the root, and the usual one in its project. */
async function chooseCommand(
  { repository, reader }: Checkout,
  typed: Command | undefined,
  settings: Settings,
  trees: string[],
): Promise<{ command: Command; folder: string }> {
  if (typed !== undefined) return { command: typed, folder: repository.folder };
  if (settings.command !== undefined) return { command: settings.command, folder: "" };
  const usual = await usualCommand(
    repository.root,
    repository.folder,
    trees.map((tree) => filesOf(reader, tree)),
  );
  if (usual !== undefined) return usual;
  throw new DojoError(
    "no_command",
    "No test command was found for this project.",
    "Give one after two dashes, as in `dojo trial -- ./run-tests.sh`, or set `command` with `dojo init`.",
  );
}
