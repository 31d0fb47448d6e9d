import { relative } from "node:path";
import { describeProposal } from "../../app/check-services.ts";
import { initSettings } from "../../app/init.ts";
import { oneLine } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  print(flags, await initSettings(process.cwd(), flags.command()), ({ path, created, command, proposal }) => {
    const name = oneLine(relative(process.cwd(), path));
    const more = proposal ? `\n${oneLine(describeProposal(proposal))}` : "";
    if (!created) return `${name} is already there, and was left as it is.${more}`;
    const next =
      command === null
        ? "No test command was found: set `command` there, and commit it."
        : "Check its `command`, and commit it.";
    return `Wrote ${name}. ${next}${more}`;
  });
  return 0;
}
