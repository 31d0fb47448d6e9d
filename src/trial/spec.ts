import { type TrialSettings, trialSettings } from "../config/load.ts";
import { SETTINGS_PATH } from "../config/paths.ts";
import type { Progress, TrialInputs } from "../core/result.ts";
import { filesOf } from "../git/reader.ts";
import type { TreeDiff } from "../git/trees.ts";
import { type ResolvedCommand, resolveCommand } from "../runners/resolve-command.ts";
import { type Call, callsIn } from "../shell/calls.ts";
import { commandLine } from "../shell/quote.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { ResolvedFixtures } from "./stages/chaos-fixtures.ts";
import type { HeldOutCheck } from "./stages/held-out.ts";

/** How to run a trial, whatever its question. */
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
  workshop?: boolean;
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** A question, with what was learned in framing it. */
export interface TrialSpec extends TrialSettings {
  question: TrialInputs;
  diff: TreeDiff;
  resolved: ResolvedCommand;
  heldOut: HeldOutCheck[];
  fixtures?: ResolvedFixtures;
  /** The `command` setting takes the place of another, usual command of the baseline. */
  displacesUsual: boolean;
}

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
