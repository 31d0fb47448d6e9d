import { type TrialSettings, trialSettings } from "../config/load.ts";
import { SETTINGS_PATH } from "../config/paths.ts";
import type { ChaosOutcome } from "../core/chaos.ts";
import type { Progress, TrialInputs, TrialResult } from "../core/result.ts";
import { filesOf } from "../git/reader.ts";
import type { TreeDiff } from "../git/trees.ts";
import { type ResolvedCommand, resolveCommand } from "../runners/resolve-command.ts";
import { type Call, callsIn } from "../shell/calls.ts";
import { commandLine } from "../shell/quote.ts";
import type { StoredTrial } from "../store/trials.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { ResolvedFixtures } from "./stages/chaos-fixtures.ts";
import type { HeldOutCheck } from "./stages/held-out-checks.ts";

/** How to run a trial, whatever it was asked. */
export interface RunOptions {
  cwd: string;
  isolation?: "auto" | "portable";
  budgetMs?: number;
  keep?: boolean;
  /** For the trial, so that it can be named before it has ended. */
  newId?: string;
  /** An agent chose both arms, so neither is trusted outside the sandbox. */
  forAgent?: boolean;
  /** On a worker nothing is installed, and its owner says whether a baseline's install may leave the sandbox. */
  firstInstall?: "outside" | "confined";
  /** Only the candidate's reality is staged, for a proposer to work in. */
  forProposer?: boolean;
  /** Sees each build that Dojo is about to run for the candidate, and throws to refuse it. */
  vetBuild?(checkout: Checkout, spec: TrialSpec, build: { command: string; folder: string }): Promise<void>;
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** What a trial was asked: all that a replay needs, with what follows from it. */
export interface TrialSpec extends TrialSettings {
  inputs: TrialInputs;
  diff: TreeDiff;
  resolved: ResolvedCommand;
  heldOut: HeldOutCheck[];
  fixtures?: ResolvedFixtures;
  /** The `command` setting takes the place of another, usual command of the baseline. */
  displacesUsual: boolean;
  /** The trial that this one repeats. */
  replayOf?: StoredTrial;
  /** Under chaos, what was done before the faults were put on. */
  control?: Pick<ChaosOutcome, "sweep" | "asked"> & { result: TrialResult };
}

/** One for each rival candidate. */
export type TrialSpecs = [TrialSpec, ...TrialSpec[]];

export function isOutOfBudget({ startedAt }: Checkout, { budgetMs = Number.POSITIVE_INFINITY }: RunOptions): boolean {
  return Date.now() - startedAt.getTime() >= budgetMs;
}

export async function settingsFor({ repository, reader }: Checkout, baseline: string): Promise<TrialSettings> {
  return trialSettings(repository.root, await filesOf(reader, baseline).text(SETTINGS_PATH));
}

/** What the commands run in either arm, since a patch may change the scripts that they go through. */
export async function resolveCommands(
  { reader }: Checkout,
  { command, folder, contest }: Pick<TrialInputs, "command" | "folder" | "contest">,
  trees: string[],
): Promise<ResolvedCommand> {
  const commands = [command, ...[contest?.given, contest?.avoid, contest?.check].flatMap((line) => line ?? [])];
  const sides = await Promise.all(
    [...new Set(trees)].flatMap((tree) => commands.map((each) => resolveCommand(each, folder, filesOf(reader, tree)))),
  );
  return {
    calls: sides.flatMap(({ calls }) => calls),
    lines: sides.flatMap(({ lines }) => lines),
    scripts: new Set(sides.flatMap(({ scripts }) => [...scripts])),
    programFiles: new Set(sides.flatMap(({ programFiles }) => [...programFiles])),
  };
}

/** The programs that `setup` and the command run. */
export function allCalls({ resolved, settings }: TrialSpec): Call[] {
  return [...callsIn(commandLine(settings.setup ?? "")), ...resolved.calls];
}
