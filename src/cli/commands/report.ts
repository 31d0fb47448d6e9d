import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { writeReport } from "../../app/report.ts";
import { DojoError } from "../../core/errors.ts";
import { oneLine } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const output = flags.text("output");
  if (!output) throw new DojoError("usage", "No file was named.", "Add --output FILE, such as --output report.html.");
  const written = await writeReport({ cwd: process.cwd(), agent: callingAgent() }, flags.text("id"), output);
  print(
    flags,
    written,
    ({ bytes }) =>
      `Wrote ${oneLine(output)} (${Math.ceil(bytes / 1000)} kB). It holds logs and diffs, so read it before you share it.`,
  );
  return 0;
}
