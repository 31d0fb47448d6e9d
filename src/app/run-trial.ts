import { OWN_FIXTURES } from "../config/paths.ts";
import type { Settings } from "../config/settings.ts";
import type { Contest } from "../core/contest.ts";
import { DojoError } from "../core/errors.ts";
import type { Command, MetricSpec, RankedResult } from "../core/result.ts";
import { cross } from "../crossing/cross.ts";
import { testPaths } from "../crossing/test-paths.ts";
import { filesOf } from "../git/reader.ts";
import { usualCommand } from "../runners/usual-command.ts";
import { commandLine } from "../shell/quote.ts";
import { freshSeed } from "../stats/seeds.ts";
import { type Arms, type ArmsRequest, chooseArms } from "../trial/arms.ts";
import { type Cases, experiment } from "../trial/experiment.ts";
import { snapshotNotices } from "../trial/snapshot-notices.ts";
import { type RunOptions, resolveCommands, settingsFor, type TrialSpec } from "../trial/spec.ts";
import { heldOutChecks } from "../trial/stages/held-out.ts";
import { type Checkout, withCheckout } from "../workspace/checkout.ts";

const DEFAULT_TIMEOUT_MS = 600_000;
const LONGEST_TASK = 1000;
/** What measures a patch must be the same on both sides. */
const BENCHMARKS = ["**/bench*", "**/*[._-]bench.*"];

export interface TrialRequest extends ArmsRequest, RunOptions {
  command?: Command;
  seed?: number;
  repeat?: number;
  timeoutMs?: number;
  metric?: MetricSpec;
  sandbox?: boolean;
  /** Fixtures, each as `name:key=value,...`. */
  chaos?: readonly string[];
  /** What the change is meant to do. */
  task?: string;
  /** Workers run it. */
  remote?: { redisUrl: string | undefined };
  /** Sees each candidate's question before anything runs, and throws to refuse it. */
  vet?(checkout: Checkout, trial: TrialSpec): Promise<void>;
}

export async function runTrial(request: TrialRequest): Promise<RankedResult> {
  const conduct = request.remote
    ? (await import("../remote/run-on-workers.ts")).onWorkers(request.remote.redisUrl)
    : experiment;
  request.onProgress?.({ activity: "taking a snapshot" });
  return withCheckout(request.cwd, async (checkout) => {
    const [first, ...rivals] = await chooseArms(checkout, request);
    checkout.notices.push(...(await snapshotNotices(checkout, first)));
    const shared = { ...request, seed: request.seed ?? freshSeed(), rivals: rivals.length + 1 };
    const attempt = async (foundTests: string[]): Promise<RankedResult> => {
      const cases: Cases = [await buildSpec(checkout, first, { ...shared, foundTests })];
      for (const arms of rivals) cases.push(await buildSpec(checkout, arms, { ...shared, foundTests }));
      const isFirst = foundTests.length === 0;
      for (const trial of isFirst ? cases : []) await request.vet?.(checkout, trial);
      return conduct(checkout, cases, {
        ...request,
        newId: isFirst && rivals.length === 0 ? request.newId : undefined,
      });
    };
    const result = await attempt([]);
    const uncrossed = (result.candidates ?? [result]).flatMap((each) => each.uncrossed);
    return uncrossed.length === 0 ? result : attempt(uncrossed);
  });
}

export interface SpecOptions
  extends Pick<TrialRequest, "command" | "repeat" | "timeoutMs" | "metric" | "sandbox" | "chaos" | "task"> {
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
    ? await (await import("../trial/stages/chaos-fixtures.ts")).resolveFixtures(checkout, baseline.tree, request.chaos)
    : undefined;
  const question = {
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
    contest: request.contest,
    task: request.task?.slice(0, LONGEST_TASK),
    chaos: fixtures?.chaos,
  };
  const bySetting = request.command === undefined && found.uncommitted.includes("command");
  const usual = bySetting
    ? await usualCommand(checkout.repository.root, "", [filesOf(checkout.reader, baseline.tree)])
    : undefined;
  return {
    ...found,
    question,
    diff,
    resolved,
    fixtures,
    overruled: [
      ...found.overruled.filter((name) => name !== "command" || request.command === undefined),
      ...(fixtures?.overruled.map((name) => `${OWN_FIXTURES}/${name}.toml`) ?? []),
    ],
    heldOut: heldOutChecks(settings.holdout ?? [], checkout.repository),
    displacesUsual: usual !== undefined && usual.command !== commandLine(command),
  };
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
