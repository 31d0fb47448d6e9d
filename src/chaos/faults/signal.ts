import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { text, time, usually } from "../../config/values.ts";
import { formatDuration } from "../../core/duration.ts";
import { faultKind } from "./kind.ts";

const schema = z.strictObject({
  /** Left out, the command itself. */
  service: z.optional(text()),
  signal: usually(z.enum(["TERM", "KILL", "INT", "HUP", "QUIT"]), "KILL"),
  at: usually(time, 0),
  on: z.optional(text()),
  grace: usually(time, 5000),
  down: usually(time, 0),
});

/** Ends the command or a service, and starts it again. */
export const signal = faultKind({
  schema,
  describe({ service = "the command", signal, at, on }) {
    const moment = on === undefined ? `at ${formatDuration(at)}` : `when it prints "${on}"`;
    return `${service} gets SIG${signal} ${moment}, and restarts`;
  },
  inject({ service, signal, at, on, grace, down }, injector, trigger) {
    let outcome = { passed: true, message: `${service} got no signal` };
    // Reported either way, since a health check that one arm lacks would read as a test that it lost.
    if (service !== undefined)
      injector.afterCommand.push(() =>
        injector.reportHealthCheck({ name: `${service} restarts after SIG${signal}`, ...outcome }),
      );
    injector.meanwhile.push(async () => {
      const running = injector.services.get(service ?? "");
      const program = running?.program ?? injector.command;
      if (!program.isRunning) await once(program, "start");
      if (on === undefined) await sleep(at);
      else while (!program.hasPrinted(on)) await once(program, "output");
      if (!program.isRunning || injector.isOver) return;
      trigger.fire();
      const ended = program.end(`SIG${signal}`, grace);
      injector.say(`sent SIG${signal} to ${service ?? "the command"}`);
      const restart = async (): Promise<void> => {
        await ended;
        await sleep(down);
        if (running === undefined) return program.start();
        const passed = await running.start();
        outcome = { passed, message: `${service} ${passed ? "is ready again" : "did not come back"}` };
      };
      injector.restarting = Promise.all([injector.restarting, restart()]).then(() => undefined);
    });
  },
});
