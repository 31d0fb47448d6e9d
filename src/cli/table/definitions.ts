import type { Flags } from "../flags.ts";

/** What the shell offers as a value. */
export type Offers = readonly string[] | "refs" | "trials" | "lessons" | "fixtures";

export interface OptionDefinition {
  type: "string" | "boolean";
  describe: string;
  short?: string;
  offers?: Offers;
}

export interface CommandDefinition {
  describe: string;
  /** Its one argument, which is optional unless it is `required`. */
  argument?: { name: string; describe: string; required?: boolean; several?: boolean; offers?: Offers };
  /** It takes a command after `--`. */
  takesCommand?: boolean;
  options: Record<string, OptionDefinition>;
  /** Absent for a command with an entry of its own, which is listed only for its help. */
  load?(): Promise<{ run(flags: Flags): Promise<number> }>;
}

export interface CommandGroup {
  describe: string;
  commands: Commands;
}

export type Commands = Record<string, CommandDefinition | CommandGroup>;

export const value = (describe: string, offers?: Offers): OptionDefinition => ({ type: "string", describe, offers });
export const flag = (describe: string): OptionDefinition => ({ type: "boolean", describe });

export const json = flag("Print JSON");
export const isolation = value("auto or portable", ["auto", "portable"]);
export const timeout = value("The longest that one run may take [default: 10m]");
export const budget = value("Start no more pairs after this long, such as 5m");
export const scope = value("A file, folder or glob where the lesson applies; repeat it for more");
export const attachDiff = flag("Share the proven diff when the lesson is synced");
export const sandbox = flag("Let the command write only in its reality, with no secrets and no network");
export const ignoreExisting = flag("Report the tests that already fail without the change, and do not judge them");
export const seed = value("Seeds the order of runs, the faults and DOJO_SEED");
export const chaos = value(
  "A fixture of faults, such as flaky-tool:name=curl; repeat it to combine several",
  "fixtures",
);
export const arms = {
  baseline: value("The commit to compare with [default: HEAD; on a clean tree, where its work began]", "refs"),
  candidate: value(
    "A commit, a patch file, or - for standard input; repeat it to rank several [default: the working tree]",
    "refs",
  ),
};
export const lesson = {
  name: "lesson",
  describe: "A lesson's id, or its start",
  required: true,
  offers: "lessons",
} as const;
export const yes = flag("Do not ask");
export const metric = {
  metric: value("Also compare `time`, or a number that the command prints as NAME=1.5", ["time"]),
  "min-effect": value("The least change in the metric that counts, such as 2 or 10% [default: 5% of time, else any]"),
  "higher-is-better": flag("The metric should rise"),
};
export const background = flag("Return at once, and go on as a job. See `dojo wait`");
