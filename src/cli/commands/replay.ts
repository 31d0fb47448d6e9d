import { replayTrial } from "../../app/replay.ts";
import type { Flags } from "../flags.ts";
import { reportTrial } from "../trial-command.ts";

export function run(flags: Flags): Promise<number> {
  return reportTrial(flags, (options) =>
    replayTrial({ ...options, id: flags.text("id"), command: flags.command(), sandbox: flags.toggle("sandbox") }),
  );
}
