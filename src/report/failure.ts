import { explain } from "../core/errors.ts";
import { EXIT_ERROR } from "../core/result.ts";
import { harmless, painterFor } from "./paint.ts";

const EXIT_INTERRUPTED = 130;

/** The one place where a failure is printed. Returns the exit code. */
export function reportFailure(error: unknown, json: boolean): number {
  const { code, message, hint } = explain(error);
  const paint = painterFor(process.stderr);
  if (json) process.stdout.write(`${JSON.stringify({ error: { code, message, hint } }, null, 2)}\n`);
  else
    process.stderr.write(
      `${paint("red", "dojo:")} ${harmless(message).replaceAll("\n", "\n  | ")}\n${harmless(hint)}\n`,
    );
  if (process.env.DOJO_DEBUG && error instanceof Error) process.stderr.write(`${error.stack}\n`);
  return code === "interrupted" ? EXIT_INTERRUPTED : EXIT_ERROR;
}
