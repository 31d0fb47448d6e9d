import { runDemo } from "../../app/demo.ts";
import { EXIT_CODES } from "../../core/result.ts";
import { renderTrial } from "../../report/trial.ts";
import { quote } from "../../shell/quote.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { attended } from "../running.ts";

const STORY =
  "A sample project loses a cent when it splits a bill. An uncommitted patch claims to fix that, and adds a test.";

export async function run(flags: Flags): Promise<number> {
  if (flags.format() === "text") process.stdout.write(`${STORY}\n\n$ dojo trial\n`);
  const { repository, result } = await attended(flags, runDemo);
  print(flags, { ...result, repository }, (_, paint) =>
    renderTrial(result, paint, [["next", `cd ${quote(repository)} && dojo show --diff`]]),
  );
  return EXIT_CODES[result.verdict];
}
