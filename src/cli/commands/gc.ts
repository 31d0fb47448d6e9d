import { collectGarbage } from "../../app/gc.ts";
import { count } from "../../core/words.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const collected = await collectGarbage({
    cwd: process.cwd(),
    all: flags.isOn("all"),
    logsOlderThanMs: flags.durationMs("logs-older-than", 0),
    dryRun: flags.isOn("dry-run"),
  });
  print(flags, collected, ({ realities, installs, logs, bytes, dryRun }) => {
    const things = `${count(realities, "reality", "realities")}, ${count(installs, "install")} and ${count(logs, "log")}`;
    return `${dryRun ? "Would remove" : "Removed"} ${things}: ${(bytes / 1e6).toFixed(1)} MB.`;
  });
  return 0;
}
