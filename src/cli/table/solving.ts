import { CLIENTS } from "../../core/clients.ts";
import { REQUIRABLE } from "../../core/solve.ts";
import {
  arms,
  background,
  budget,
  type Commands,
  chaos,
  flag,
  ignoreExisting,
  isolation,
  json,
  metric,
  seed,
  timeout,
  value,
} from "./definitions.ts";

const proposing = {
  agent: value(`${CLIENTS.join(", ")}, or a shell line that reads the prompt from standard input`, CLIENTS),
  model: value("The built-in proposer's model"),
  "model-url": value("Its endpoint, such as http://localhost:11434/v1"),
  provider: value("openai, for any compatible endpoint, or anthropic", ["openai", "anthropic"]),
  attempts: value("How many times to try [default: 3]"),
  candidates: value("How many proposers work side by side [default: 1]"),
  turns: value("The built-in proposer's budget of turns [default: 90]"),
  tokens: value("Its budget of tokens [default: 2000000]"),
  require: value("The verdict that counts as solved [default: improved]", REQUIRABLE),
  sandbox: flag("On by default. --no-sandbox runs the proposer's code with all of your own access"),
  chaos,
  "ignore-existing": ignoreExisting,
  timeout,
  isolation,
  json,
};

export const SOLVING_COMMANDS: Commands = {
  solve: {
    describe: "Have an agent make a patch, and keep trying until a trial confirms it",
    argument: { name: "task", describe: "What to do. With --resume, a solve's id [default: this worktree's latest]" },
    takesCommand: true,
    options: {
      ...proposing,
      baseline: { ...arms.baseline, describe: "The commit to start from [default: your working tree]" },
      budget: value("The longest that proposing may go on [default: 30m]"),
      repeat: value("How many pairs look for a difference [default: 1]"),
      ...metric,
      background,
      lessons: flag("--no-lessons keeps them from the proposer"),
      apply: flag("Write the winning patch to your files"),
      resume: flag("Go on with a solve that was interrupted or crashed"),
    },
    load: () => import("../commands/solve.ts"),
  },
  eval: {
    describe: "Find out whether lessons, or another agent or model, solve more of some tasks",
    argument: { name: "tasks", describe: "A TOML file of [[task]] tables", required: true },
    takesCommand: true,
    options: {
      ...proposing,
      "against-agent": value("The baseline's agent, in place of running without lessons", CLIENTS),
      "against-model": value("The baseline's model, in place of running without lessons"),
      time: value("The longest that proposing may go on in one solve [default: 30m]"),
      repeat: value("How many times each task is tried before differences are confirmed [default: 1]"),
      budget,
      seed,
    },
    load: () => import("../commands/eval.ts"),
  },
};
