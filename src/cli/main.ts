import { reportFailure } from "../report/failure.ts";
import { runCli } from "./program.ts";

const args = process.argv.slice(2);
const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;

// A reader such as `head` may leave before the output ends.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

const fail = (error: unknown): number =>
  reportFailure(error, /(?:^| )--(?:json|format[ =]json)(?: |$)/.test(ownArgs.join(" ")));
process.on("uncaughtException", (error) => process.exit(fail(error)));
runCli(args).then(
  (exitCode) => {
    process.exitCode = exitCode;
  },
  (error) => {
    process.exitCode = fail(error);
  },
);
