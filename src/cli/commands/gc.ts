import { collectGarbage } from "../../app/gc.ts";
import { count } from "../../core/words.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const collected = await collectGarbage({
    cwd: process.cwd(),
    all: flags.isOn("all"),
    olderThanMs: flags.durationMs("older-than", 0),
    logsOlderThanMs: flags.durationMs("logs-older-than", 0),
    dryRun: flags.isOn("dry-run"),
  });
  print(flags, collected, ({ realities, installs, snapshots, logs, bytes, inUse, dryRun }) => {
    const things = [count(realities, "reality", "realities"), count(installs, "install")];
    if (snapshots > 0) things.push(count(snapshots, "snapshot"));
    const megabytes = (bytes / 1e6).toFixed(1);
    const summary = `${dryRun ? "Would remove" : "Removed"} ${things.join(", ")} and ${count(logs, "log")}: ${megabytes} MB.`;
    return inUse
      ? `${summary}\nSnapshots stay while a trial or a solve is running. Run this again once it has ended.`
      : summary;
  });
  return 0;
}
