import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { explainLesson } from "../../app/manage-lessons/why.ts";
import { renderProvenance } from "../../report/provenance.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  const provenance = await explainLesson({ cwd: process.cwd(), agent: callingAgent() }, flags.text("lesson") ?? "");
  print(flags, provenance, (_, paint) => renderProvenance(provenance, paint, flags.isOn("logs")));
  return 0;
}
