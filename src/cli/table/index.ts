import { AGENT_COMMANDS } from "./agents.ts";
import { CHAOS_COMMANDS } from "./chaos.ts";
import { type CommandDefinition, type CommandGroup, type Commands, flag, json, value } from "./definitions.ts";
import { JOB_COMMANDS } from "./jobs.ts";
import { LESSON_COMMANDS } from "./lessons.ts";
import { SOLVING_COMMANDS } from "./solving.ts";
import { TRIAL_COMMANDS } from "./trials.ts";

export const COMMANDS: Commands = {
  ...TRIAL_COMMANDS,
  ...CHAOS_COMMANDS,
  ...LESSON_COMMANDS,
  ...AGENT_COMMANDS,
  ...SOLVING_COMMANDS,
  ...JOB_COMMANDS,
  gc: {
    describe: "Remove this repository's idle realities, and old snapshots and logs",
    options: {
      all: flag("The idle realities of every repository"),
      "older-than": value(
        "Also drop the snapshots and logs that no lesson rests on and that are this old, such as 30d",
      ),
      "logs-older-than": value("Also drop every log that is this old"),
      "dry-run": flag("Only say what would go"),
      json,
    },
    load: () => import("../commands/gc.ts"),
  },
  init: {
    describe: "Write .hardknock/config.toml",
    takesCommand: true,
    options: { json },
    load: () => import("../commands/init.ts"),
  },
  doctor: {
    describe: "Check that trials can run here",
    options: { json },
    load: () => import("../commands/doctor.ts"),
  },
  demo: {
    describe: "Run a real trial on a sample repository",
    argument: { name: "topic", describe: "chaos, for a bug that passes every unit test", offers: ["chaos"] },
    options: { json },
    load: () => import("../commands/demo.ts"),
  },
};

/** The command that some typed words name, as far as they name one. */
export function commandIn(
  words: readonly string[],
  commands = COMMANDS,
): { names: string[]; definition?: CommandDefinition | CommandGroup } {
  const name = words.find((word) => Object.hasOwn(commands, word));
  const definition = commands[name ?? ""];
  if (name === undefined || definition === undefined) return { names: [] };
  const inner =
    "commands" in definition ? commandIn(words.slice(words.indexOf(name) + 1), definition.commands) : { names: [] };
  return { names: [name, ...inner.names], definition: inner.definition ?? definition };
}
