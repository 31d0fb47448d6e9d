import type { Flags } from "./flags.ts";

export interface OptionSpec {
  type: "string" | "boolean";
  describe: string;
  short?: string;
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

const value = (describe: string): OptionSpec => ({ type: "string", describe });
const flag = (describe: string): OptionSpec => ({ type: "boolean", describe });

const json = flag("Print JSON");
const id = { name: "id", describe: "A trial's id, or its start [default: the latest]" };
const running = {
  budget: value("Start no more pairs after this long, such as 5m"),
  isolation: value("auto or portable"),
  require: value("Exit 0 for this verdict only"),
  keep: flag("Keep the realities for inspection"),
  json,
};

export const COMMANDS: Record<string, CommandSpec> = {
  trial: {
    describe: "Find out whether a change helped",
    takesCommand: true,
    options: {
      baseline: value("The commit to compare with [default: HEAD]"),
      candidate: value("A commit, a patch file, or - for a patch on standard input [default: the working tree]"),
      repeat: value("How many pairs look for a difference [default: 1]"),
      timeout: value("The longest that one run may take [default: 10m]"),
      seed: value("Seeds the order of runs and DOJO_SEED"),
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
    options: { logs: flag("Print the output of each run"), diff: flag("Print the change as a patch"), json },
    load: () => import("./commands/show.ts"),
  },
  replay: {
    describe: "Run a trial again with the same trees and seed",
    argument: id,
    takesCommand: true,
    options: running,
    load: () => import("./commands/replay.ts"),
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
