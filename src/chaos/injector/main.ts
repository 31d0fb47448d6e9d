import { readFileSync } from "node:fs";
import { deriveSeed } from "../../stats/seeds.ts";
import { kindOf } from "../faults/index.ts";
import type { Selection } from "../values.ts";
import { FaultInjector } from "./fault-injector.ts";
import type { InjectorRequest } from "./messages.ts";
import { Trigger } from "./trigger.ts";

const REPORT_EVERY_MS = 100;

// Runs inside a reality, in front of the command, so that its proxies and services share the run's sandbox and its end.
const [orderPath = "", ...argv] = process.argv.slice(2);
const order = JSON.parse(readFileSync(orderPath, "utf8")) as InjectorRequest;
const storm = new FaultInjector(order, argv);

async function main(): Promise<number> {
  const { faults, limits, calm } = order.chaos;
  for (const [at, fault] of faults.entries()) {
    const trigger = new Trigger(fault as Selection, deriveSeed(order.seed, `fault ${at}`), limits.faults);
    storm.triggers.push(trigger);
    if (!calm) await kindOf(fault).inject(fault, storm, trigger);
    kindOf(fault).probe?.(fault, storm);
  }
  const code = await storm.run();
  storm.report();
  await storm.stopServices();
  return code;
}

// Dojo sends this on a timeout, which is just when a hang's count matters. A sandbox may then end the storm before it
// can answer, so it reports as it goes too.
setInterval(() => storm.report(), REPORT_EVERY_MS);
process.on("SIGTERM", () => storm.report());
process.on("uncaughtException", (error) => storm.refuse(error));
main().then(
  (code) => process.stdout.write("", () => process.exit(code)),
  (error: unknown) => storm.refuse(error),
);
