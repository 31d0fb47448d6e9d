import { CLIENTS } from "../../core/clients.ts";
import { type CommandDefinition, type Commands, flag, json, lesson, yes } from "./definitions.ts";

const line = { name: "command", describe: "A shell line, in quotes", several: true };
const client = { name: "client", describe: CLIENTS.join(", "), offers: CLIENTS };
const reflex =
  (name: "list" | "test" | "arm" | "disarm"): CommandDefinition["load"] =>
  async () => ({ run: (await import("../commands/reflex.ts"))[name] });

export const AGENT_COMMANDS: Commands = {
  connect: {
    describe: "Set up a coding agent to use Dojo's guard, lessons and trials",
    argument: { ...client, describe: `${client.describe} [default: those found]` },
    options: {
      remove: flag("Take Dojo out of its settings"),
      "dry-run": flag("Only say what would change"),
      sandbox: flag("--no-sandbox lets agents' trials in this repository run unconfined"),
      test: flag("--no-test skips trying the tests in the sandbox"),
      json,
    },
    load: () => import("../commands/connect.ts"),
  },
  guard: {
    describe: "Judge a command, without running it",
    argument: line,
    takesCommand: true,
    options: { json },
    load: () => import("../commands/guard.ts"),
  },
  approve: {
    describe: "Let a stopped command run once",
    argument: {
      name: "code",
      describe: "The code that the agent was given, or the command [default: list those that wait]",
      several: true,
    },
    takesCommand: true,
    options: { yes, json },
    load: () => import("../commands/approve.ts"),
  },
  reflex: {
    describe: "List, test, arm and disarm reflexes",
    commands: {
      list: { describe: "List the reflexes, and why any is not armed", options: { json }, load: reflex("list") },
      test: {
        describe: "Show the reflexes that a command would set off",
        argument: line,
        takesCommand: true,
        options: { json },
        load: reflex("test"),
      },
      arm: {
        describe: "Arm a reflex, and start its back-test afresh",
        argument: lesson,
        options: { yes, json },
        load: reflex("arm"),
      },
      disarm: {
        describe: "Turn a reflex off in this clone",
        argument: lesson,
        options: { yes, json },
        load: reflex("disarm"),
      },
    },
  },
  mcp: { describe: "Serve trials and lessons to an agent over MCP", options: {} },
  hook: {
    describe: "Answer one event of a client's hooks, from standard input",
    argument: { ...client, required: true },
    options: {},
  },
};
