import { describeAmount } from "../../core/chaos.ts";
import { onStop } from "../../process/stop.ts";
import { runWorker, type WorkerEvent } from "../../remote/worker.ts";
import { oneLine, shortId } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";

export async function run(flags: Flags): Promise<number> {
  const sandbox = flags.toggle("sandbox") ?? true;
  if (!sandbox) flags.refuse(["allow-installs"], "with --no-sandbox, which allows them already");
  const stop = new AbortController();
  onStop(() => stop.abort());
  await runWorker({
    redisUrl: flags.text("redis"),
    name: flags.text("name"),
    sandbox,
    allowInstalls: flags.isOn("allow-installs"),
    signal: stop.signal,
    onEvent: (event) =>
      process.stdout.write(`${flags.isOn("json") ? JSON.stringify(event) : oneLine(describe(event))}\n`),
  });
  // BullMQ goes on waiting for a server that vanished while it closed.
  setTimeout(() => process.exit(), 500).unref();
  return 0;
}

function describe(event: WorkerEvent): string {
  switch (event.event) {
    case "ready": {
      const sandboxNote = event.allowInstalls
        ? "in the sandbox, apart from their baselines' installs"
        : "in the sandbox";
      return `${event.name} takes trials from ${event.redis}, and runs them ${event.sandbox ? sandboxNote : "with NO sandbox"}`;
    }
    case "disconnected":
      return `waiting for Redis at ${event.redis}`;
    case "started":
      return `${shortId(event.trial)} started: ${event.candidate}`;
    case "finished":
      return `${shortId(event.trial)} ${event.verdict} (${describeAmount(event.receivedBytes, "B")} received)`;
    case "failed":
      return `${shortId(event.trial ?? "a job")} failed: ${event.message}`;
    case "dropped":
      return `${shortId(event.trial)} dropped: it was withdrawn, or goes to another worker`;
  }
}
