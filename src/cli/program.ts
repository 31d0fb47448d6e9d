import yargs from "yargs";
import manifest from "../../package.json" with { type: "json" };
import { DojoError } from "../core/errors.ts";
import { COMMANDS } from "./command-table.ts";
import { Flags } from "./flags.ts";

export async function runCli(args: string[]): Promise<number> {
  let exitCode = 0;
  const program = yargs(args.length === 0 ? ["--help"] : args)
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
      const name = args[0] ?? "";
      const spec = COMMANDS[name];
      const dashes = spec?.takesCommand ? " A command to run goes after two dashes: -- npm test" : "";
      throw new DojoError(
        "usage",
        message.replace(/(?<![.?])$/, "."),
        `See \`dojo ${spec ? `${name} ` : ""}--help\`.${dashes}`,
      );
    });
  for (const [name, spec] of Object.entries(COMMANDS)) {
    const usage = spec.argument ? `${name} [${spec.argument.name}]` : name;
    program.command(
      usage,
      spec.describe,
      (command) => {
        command.usage(
          `${spec.describe}.\n\nUsage: dojo ${usage} [options]${spec.takesCommand ? " [-- COMMAND...]" : ""}`,
        );
        if (spec.argument) command.positional(spec.argument.name, { type: "string", describe: spec.argument.describe });
        for (const [option, { type, describe, short }] of Object.entries(spec.options)) {
          command.option(option, { type, describe, alias: short, requiresArg: type === "string" });
        }
      },
      async (values) => {
        exitCode = await (await spec.load()).run(new Flags(values));
      },
    );
  }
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
