import {
  arms,
  budget,
  type CommandDefinition,
  type Commands,
  chaos,
  isolation,
  json,
  sandbox,
  seed,
  timeout,
} from "./definitions.ts";

const fixture = {
  name: "fixture",
  describe: "Its name, with any parameters: flaky-tool:name=curl",
  offers: "fixtures",
} as const;
const fixtureCommand = (name: "list" | "show" | "check"): Pick<CommandDefinition, "options" | "load"> => ({
  options: { json },
  load: async () => ({ run: (await import("../commands/chaos-fixtures.ts"))[name] }),
});

export const CHAOS_COMMANDS: Commands = {
  chaos: {
    describe: "List, check and sweep fixtures of faults",
    commands: {
      list: { describe: "List the fixtures", ...fixtureCommand("list") },
      show: {
        describe: "Show a fixture and its parameters",
        argument: { ...fixture, required: true },
        ...fixtureCommand("show"),
      },
      check: {
        describe: "Find mistakes in fixtures [default: this repository's own]",
        argument: { ...fixture, several: true },
        ...fixtureCommand("check"),
      },
      sweep: {
        describe: "Find the value at which each arm starts to fail",
        argument: {
          ...fixture,
          describe: "With one parameter as a range: tcp-latency:env=DB_URL,delay=0ms..5s",
          several: true,
        },
        takesCommand: true,
        options: {
          chaos,
          ...arms,
          seed,
          timeout,
          budget: { ...budget, describe: "Start no more runs after this long, such as 5m" },
          isolation,
          sandbox,
          json,
        },
        load: () => import("../commands/chaos-sweep.ts"),
      },
    },
  },
};
