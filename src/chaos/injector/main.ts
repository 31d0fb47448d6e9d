import { readFileSync } from "node:fs";
import type { Selection } from "../../config/values.ts";
import { deriveSeed } from "../../stats/seeds.ts";
import { kindOf } from "../faults/index.ts";
import { FaultInjector } from "./fault-injector.ts";
import type { InjectorRequest } from "./messages.ts";
import { Trigger } from "./trigger.ts";

const REPORT_EVERY_MS = 100;

// Runs inside a reality, in front of the command, so that its proxies and services share the run's sandbox and its end.
const [requestPath = "", ...argv] = process.argv.slice(2);
const request = JSON.parse(readFileSync(requestPath, "utf8")) as InjectorRequest;
const injector = new FaultInjector(request, argv);

async function main(): Promise<number> {
  const { faults, limits, calm } = request.chaos;
  for (const [at, fault] of faults.entries()) {
    const trigger = new Trigger(fault as Selection, deriveSeed(request.seed, `fault ${at}`), limits.faults);
    injector.triggers.push(trigger);
    if (!calm) await kindOf(fault).inject(fault, injector, trigger);
    kindOf(fault).addHealthCheck?.(fault, injector);
  }
  const code = await injector.run();
  injector.report();
  await injector.stopServices();
  return code;
}

// Dojo sends this on a timeout, which is just when a hang's count matters. A sandbox may then end the injector before it
// can answer, so it reports as it goes too.
setInterval(() => injector.report(), REPORT_EVERY_MS);
process.on("SIGTERM", () => injector.report());
process.on("uncaughtException", (error) => injector.refuse(error));
main().then(
  (code) => process.stdout.write("", () => process.exit(code)),
  (error: unknown) => injector.refuse(error),
);
