import { VERDICTS } from "../core/result.ts";
import { type Flags, FORMATS } from "./flags.ts";

export interface OptionSpec {
  type: "string" | "boolean";
  describe: string;
  short?: string;
  /** What the shell offers as its value. */
  offers?: readonly string[] | "refs";
}

export interface CommandSpec {
  describe: string;
  /** The name of its one optional argument. */
  argument?: { name: string; describe: string };
  /** It takes a command after `--`. */
  takesCommand?: boolean;
  options: Record<string, OptionSpec>;
  load(): Promise<{ run(flags: Flags): Promise<number> }>;
}

const value = (describe: string, offers?: OptionSpec["offers"]): OptionSpec => ({ type: "string", describe, offers });
const flag = (describe: string): OptionSpec => ({ type: "boolean", describe });

const json = flag("Print JSON");
const format = value("text, json or markdown", FORMATS);
const id = { name: "id", describe: "A trial's id, or its start [default: the latest]" };
const running = {
  budget: value("Start no more pairs after this long, such as 5m"),
  isolation: value("auto or portable", ["auto", "portable"]),
  require: value("Exit 0 for this verdict only", VERDICTS),
  format,
  keep: flag("Keep the realities for inspection"),
  json,
};

export const COMMANDS: Record<string, CommandSpec> = {
  trial: {
    describe: "Find out whether a change helped",
    takesCommand: true,
    options: {
      baseline: value("The commit to compare with [default: HEAD; on a clean tree, where its work began]", "refs"),
      candidate: value(
        "A commit, a patch file, or - for standard input; repeat it to rank several [default: the working tree]",
        "refs",
      ),
      repeat: value("How many pairs look for a difference [default: 1]"),
      timeout: value("The longest that one run may take [default: 10m]"),
      seed: value("Seeds the order of runs and DOJO_SEED"),
      metric: value("Also compare `time`, or a number that the command prints as NAME=1.5", ["time"]),
      "min-effect": value(
        "The least change in the metric that counts, such as 2 or 10% [default: 5% of time, else any]",
      ),
      "higher-is-better": flag("The metric should rise"),
      ...running,
    },
    load: () => import("./commands/trial.ts"),
  },
  log: {
    describe: "List trials, newest first",
    options: { limit: { ...value("How many [default: 20]"), short: "n" }, json },
    load: () => import("./commands/log.ts"),
  },
  show: {
    describe: "Show a trial",
    argument: id,
    options: { logs: flag("Print the output of each run"), diff: flag("Print the change as a patch"), format, json },
    load: () => import("./commands/show.ts"),
  },
  replay: {
    describe: "Run a trial again with the same trees and seed",
    argument: id,
    takesCommand: true,
    options: running,
    load: () => import("./commands/replay.ts"),
  },
  reduce: {
    describe: "Print the smallest part of a patch that keeps its improvement or causes its regression",
    argument: id,
    takesCommand: true,
    options: { isolation: running.isolation, json },
    load: () => import("./commands/reduce.ts"),
  },
  apply: {
    describe: "Make the checkout's files the tree that a trial tested",
    argument: id,
    options: { json },
    load: () => import("./commands/apply.ts"),
  },
  gc: {
    describe: "Remove this repository's idle realities",
    options: {
      all: flag("Those of every repository"),
      "logs-older-than": value("Also drop old logs, such as 30d"),
      "dry-run": flag("Only say what would go"),
      json,
    },
    load: () => import("./commands/gc.ts"),
  },
  init: {
    describe: "Write .hardknock/config.toml",
    takesCommand: true,
    options: { json },
    load: () => import("./commands/init.ts"),
  },
  doctor: { describe: "Check that trials can run here", options: { json }, load: () => import("./commands/doctor.ts") },
  demo: {
    describe: "Run a real trial on a sample repository",
    options: { json },
    load: () => import("./commands/demo.ts"),
  },
};
