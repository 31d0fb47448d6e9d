import { VERDICTS } from "../../core/result.ts";
import { FORMATS } from "../flags.ts";
import { type CommandDefinition, type Commands, flag, json, value, yes } from "./definitions.ts";

const job = { name: "job", describe: "A job's id, or its start [default: this worktree's latest]" };
const name = { name: "name", describe: "The schedule's name", required: true };
const jobs =
  (which: "list" | "wait" | "cancel" | "runJob"): CommandDefinition["load"] =>
  async () => ({ run: (await import("../commands/jobs.ts"))[which] });
const schedule =
  (which: "list" | "approve" | "revoke"): CommandDefinition["load"] =>
  async () => ({ run: (await import("../commands/schedule.ts"))[which] });

export const JOB_COMMANDS: Commands = {
  serve: {
    describe: "Serve the review page and the HTTP API on loopback, and keep schedules",
    options: { port: value("[default: 7410, or any free one]"), json },
  },
  jobs: {
    describe: "List background and scheduled jobs",
    options: { limit: { ...value("How many [default: 20]"), short: "n" }, json },
    load: jobs("list"),
  },
  wait: {
    describe: "Wait for a job, and print its result",
    argument: job,
    options: {
      resume: flag("First start it again, if it was interrupted or cancelled"),
      timeout: value("Stop waiting after this long, and exit 3"),
      require: value("Exit 0 for this verdict only", VERDICTS),
      format: value("text, json or markdown", FORMATS),
      json,
    },
    load: jobs("wait"),
  },
  cancel: { describe: "Stop a job", argument: job, options: { json }, load: jobs("cancel") },
  "run-job": { describe: "", argument: job, options: {}, load: jobs("runJob") },
  schedule: {
    describe: "List and approve schedules",
    commands: {
      list: { describe: "List them, with their next times", options: { json }, load: schedule("list") },
      approve: {
        describe: "Let one of the repository's schedules run, until it changes",
        argument: name,
        options: { yes, json },
        load: schedule("approve"),
      },
      revoke: { describe: "Take an approval back", argument: name, options: { json }, load: schedule("revoke") },
    },
  },
};
