import { VERDICTS } from "../../core/result.ts";
import { FORMATS } from "../flags.ts";
import {
  arms,
  attachDiff,
  background,
  budget,
  type Commands,
  chaos,
  flag,
  ignoreExisting,
  isolation,
  json,
  metric,
  sandbox,
  scope,
  seed,
  timeout,
  value,
} from "./definitions.ts";

const format = value("text, json or markdown", FORMATS);
const id = {
  name: "id",
  describe: "A trial's id, or its start [default: this worktree's latest]",
  offers: "trials",
} as const;
const redis = value("The workers' Redis or Valkey server [default: DOJO_REDIS_URL, or the redis_url setting]");
const running = {
  budget,
  isolation,
  sandbox,
  require: value("Exit 0 for this verdict only", VERDICTS),
  format,
  keep: flag("Keep the realities for inspection"),
  json,
};

export const TRIAL_COMMANDS: Commands = {
  trial: {
    describe: "Find out whether a change helped",
    takesCommand: true,
    options: {
      ...arms,
      chaos,
      repeat: value("How many pairs look for a difference [default: 1]"),
      "ignore-existing": ignoreExisting,
      timeout,
      seed,
      ...metric,
      background,
      lesson: value("Make a lesson of this trial, with this insight"),
      scope,
      "attach-diff": attachDiff,
      remote: flag("Run each candidate on a `dojo worker`"),
      redis,
      ...running,
    },
    load: () => import("../commands/trial.ts"),
  },
  log: {
    describe: "List trials or solves, newest first",
    options: {
      limit: { ...value("How many [default: 20]"), short: "n" },
      solves: flag("List solves in place of trials"),
      json,
    },
    load: () => import("../commands/log.ts"),
  },
  show: {
    describe: "Show a trial or a solve",
    argument: id,
    options: { logs: flag("Print the output of each run"), diff: flag("Print the change as a patch"), format, json },
    load: () => import("../commands/show.ts"),
  },
  report: {
    describe: "Write a trial, solve or lesson as one self-contained HTML file",
    argument: { ...id, describe: "A trial's, solve's or lesson's id, or its start [default: this worktree's latest]" },
    options: { output: { ...value("The file to write"), short: "o" }, json },
    load: () => import("../commands/report.ts"),
  },
  replay: {
    describe: "Run a trial again with the same trees and seed",
    argument: id,
    takesCommand: true,
    options: running,
    load: () => import("../commands/replay.ts"),
  },
  reduce: {
    describe: "Print the smallest part of a patch that keeps its improvement or causes its regression",
    argument: id,
    takesCommand: true,
    options: { isolation, sandbox, json },
    load: () => import("../commands/reduce.ts"),
  },
  apply: {
    describe: "Make the checkout's files the tree that a trial tested",
    argument: id,
    options: { json },
    load: () => import("../commands/apply.ts"),
  },
  worker: {
    describe: "Run the trials that `dojo trial --remote` sends",
    options: {
      redis,
      name: value("What results call this worker [default: its host and process id]"),
      sandbox: flag("On by default; with --no-sandbox, whoever reaches Redis has all of your access"),
      "allow-installs": flag("Let a baseline's dependencies be installed outside the sandbox, with the network"),
      json: flag("Print each event as a line of JSON"),
    },
    load: () => import("../commands/worker.ts"),
  },
};
