import { syncLessons } from "../../app/sync.ts";
import { renderSync } from "../../report/lessons.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const request = {
    remote: flags.text("remote"),
    push: flags.toggle("push"),
    sign: flags.toggle("sign"),
    dryRun: flags.isOn("dry-run"),
  };
  print(flags, await syncLessons({ cwd: process.cwd(), ...request }), renderSync);
  return 0;
}
