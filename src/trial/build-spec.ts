import type { TrialSettings } from "../config/load.ts";
import { OWN_FIXTURES } from "../config/paths.ts";
import type { Settings } from "../config/settings.ts";
import type { Contest } from "../core/contest.ts";
import { DojoError } from "../core/errors.ts";
import type { Command, MetricSpec, TrialInputs } from "../core/result.ts";
import { cross } from "../crossing/cross.ts";
import { testPaths } from "../crossing/test-paths.ts";
import { usualCommand } from "../ecosystems/usual-command.ts";
import { filesOf } from "../git/reader.ts";
import { commandLine } from "../shell/quote.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { Arms } from "./arms.ts";
import { resolveCommands, settingsFor, type TrialSpec } from "./spec.ts";
import { heldOutChecks } from "./stages/held-out-checks.ts";

const DEFAULT_TIMEOUT_MS = 600_000;
const LONGEST_TASK = 1000;
/** What measures a patch must be the same on both sides. */
const BENCHMARKS = ["**/bench*", "**/*[._-]bench.*"];

/** What a user may say of a trial, apart from its two arms. */
export interface TrialChoices {
  command?: Command;
  seed?: number;
  repeat?: number;
  timeoutMs?: number;
  metric?: MetricSpec;
  sandbox?: boolean;
  ignoreExisting?: boolean;
  /** Fixtures, each as `name:key=value,...`. */
  chaos?: readonly string[];
  /** What the change is meant to do. */
  task?: string;
}

export interface SpecOptions extends TrialChoices {
  seed: number;
  rivals: number;
  /** Files that the runner has shown to be tests, whatever their names. */
  foundTests: readonly string[];
  /** Where a given command runs, if not in the user's folder. */
  folder?: string;
  contest?: Contest;
}

export async function buildSpec(
  checkout: Checkout,
  { baseline, candidate, diff }: Arms,
  request: SpecOptions,
): Promise<TrialSpec> {
  const trees = [baseline.tree, candidate.tree];
  const found = await settingsFor(checkout, baseline.tree);
  const { settings } = found;
  const chosen = await chooseCommand(checkout, request.command, settings, trees);
  const [command, folder] = [chosen.command, request.folder ?? chosen.folder];
  const resolved = await resolveCommands(checkout, { command, folder, contest: request.contest }, trees);
  const byName = testPaths([...(settings.tests ?? []), ...(request.metric ? BENCHMARKS : [])]);
  const crossing = await cross({
    ...checkout,
    baseline: baseline.tree,
    candidate: candidate.tree,
    changes: diff.files,
    resolved,
    testPaths: (path) => request.foundTests.includes(path) || byName(path),
  });
  const fixtures = request.chaos?.length
    ? await (await import("./stages/chaos-fixtures.ts")).resolveFixtures(checkout, baseline.tree, request.chaos)
    : undefined;
  const inputs = {
    baseline,
    candidate,
    ...crossing,
    command,
    folder,
    seed: request.seed,
    repeat: request.repeat ?? Math.max(fixtures?.repeat ?? 1, settings.repeat ?? 1),
    timeoutMs: request.timeoutMs ?? settings.timeout ?? DEFAULT_TIMEOUT_MS,
    rivals: request.rivals,
    metric: request.metric ?? null,
    sandbox: request.sandbox ?? false,
    ignoreExisting: !request.contest && (request.ignoreExisting ?? settings.ignore_existing ?? false),
    guessed: request.command === undefined && settings.command === undefined,
    contest: request.contest,
    task: request.task?.slice(0, LONGEST_TASK),
    chaos: fixtures?.chaos,
    services: settings.services,
  };
  return {
    ...found,
    inputs,
    diff,
    resolved,
    fixtures,
    overruled: [
      ...found.overruled.filter((name) => name !== "command" || request.command === undefined),
      ...(fixtures?.overruled.map((name) => `${OWN_FIXTURES}/${name}.toml`) ?? []),
    ],
    heldOut: heldOutChecks(settings.holdout ?? [], checkout.repository),
    displacesUsual: request.command === undefined && (await displacesUsualCommand(checkout, found, inputs)),
  };
}

/** Whether the command comes from a setting that is not committed, and the baseline has another, usual one. */
export async function displacesUsualCommand(
  { repository, reader }: Checkout,
  { settings, uncommitted }: TrialSettings,
  { command, baseline }: TrialInputs,
): Promise<boolean> {
  const line = commandLine(command);
  if (!uncommitted.includes("command") || commandLine(settings.command ?? "") !== line) return false;
  const usual = await usualCommand(repository.root, "", [filesOf(reader, baseline.tree)]);
  return usual !== undefined && usual.command !== line;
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
