import yargs, { type Argv } from "yargs";
import manifest from "../../package.json" with { type: "json" };
import { DojoError } from "../core/errors.ts";
import { Flags } from "./flags.ts";
import type { CommandDefinition, Commands } from "./table/definitions.ts";
import { COMMANDS, commandIn } from "./table/index.ts";

export async function runCli(args: string[], run = runCommand): Promise<number> {
  let exitCode = 0;
  const program = yargs(args.length === 0 ? ["--help"] : withTextKept(args))
    .scriptName("dojo")
    .locale("en")
    .usage("Dojo finds out by experiment whether a change really helped.\n\nUsage: dojo COMMAND")
    .version(manifest.version)
    .alias("help", "h")
    .parserConfiguration({
      "populate--": true,
      "parse-numbers": false,
      "parse-positional-numbers": false,
      "camel-case-expansion": false,
    })
    .strict()
    .recommendCommands()
    .demandCommand(1, "No command was given")
    .exitProcess(false)
    .wrap(Math.min(100, process.stdout.columns || 100))
    .fail((message, error) => {
      if (error && error.name !== "YError") throw error;
      const { names, definition } = commandIn(args);
      const dashes =
        definition && "takesCommand" in definition ? " A command to run goes after two dashes: -- npm test" : "";
      throw new DojoError(
        "usage",
        message.replace(/(?<![.?])$/, "."),
        `See \`${["dojo", ...names].join(" ")} --help\`.${dashes}`,
      );
    });
  declare(program, "dojo", COMMANDS, async (definition, flags) => {
    exitCode = await run(definition, flags);
  });
  // yargs tells this form of the function by its four parameters.
  const complete = async (
    _word: string,
    _values: unknown,
    offerDefaults: () => void,
    offer: (words: string[]) => void,
  ): Promise<void> => {
    const values = await (await import("./completion.ts")).valuesFor(args);
    if (values === undefined) offerDefaults();
    else offer(values);
  };
  await program.completion("completion", "Print a completion script for bash or zsh", complete).parseAsync();
  return exitCode;
}

async function runCommand(definition: CommandDefinition, flags: Flags): Promise<number> {
  return (await (await definition.load?.())?.run(flags)) ?? 0;
}

function declare(
  program: Argv,
  parent: string,
  commands: Commands,
  run: (definition: CommandDefinition, flags: Flags) => Promise<void>,
): void {
  for (const [name, definition] of Object.entries(commands)) {
    if ("commands" in definition) {
      program.command(name, definition.describe, (group) => {
        group.usage(`${definition.describe}.\n\nUsage: ${parent} ${name} COMMAND`);
        declare(
          group.demandCommand(1, `Name one of ${Object.keys(definition.commands).join(", ")}`),
          `${parent} ${name}`,
          definition.commands,
          run,
        );
      });
      continue;
    }
    const { argument, describe, options, takesCommand } = definition;
    const word = `${argument?.name}${argument?.several ? ".." : ""}`;
    const usage = argument ? `${name} ${argument.required ? `<${word}>` : `[${word}]`}` : name;
    const build = (command: Argv): void => {
      command.usage(`${describe}.\n\nUsage: ${parent} ${usage} [options]${takesCommand ? " [-- COMMAND...]" : ""}`);
      if (argument) command.positional(argument.name, { type: "string", describe: argument.describe });
      for (const [option, { type, describe, short }] of Object.entries(options)) {
        command.option(option, { type, describe, alias: short, requiresArg: type === "string" });
      }
    };
    const handle = (values: Record<string, unknown>): Promise<void> => run(definition, new Flags(values));
    // One with no description is for Dojo's own use, and is not listed.
    if (describe === "") program.command(usage, false, build, handle);
    else program.command(usage, describe, build, handle);
  }
}

/** Text such as "--- FAIL: TestX" is no flag. A space in front tells the parser so. */
function withTextKept(args: readonly string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.map((arg, at) => (at < end && /^-[^=]*\s/.test(arg) ? ` ${arg}` : arg));
}
