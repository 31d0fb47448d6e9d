import { connect, createServer, type Socket } from "node:net";
import { Transform } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { describeSelection, selection, size, time, usually, variable } from "../../config/values.ts";
import { formatDuration } from "../../core/duration.ts";
import { listen } from "../../services/network.ts";
import type { FaultInjector } from "../injector/fault-injector.ts";
import type { Trigger } from "../injector/trigger.ts";
import { type Upstream, upstreamOf, withinLimit } from "../injector/upstream.ts";
import { faultKind } from "./kind.ts";

const SLICES_A_SECOND = 50;
/** What may be in flight under latency, as a TCP window would allow. */
const WINDOW_BYTES = 4 * 1024 * 1024;
const GREETING_MS = 100;

const schema = z.strictObject({
  env: variable,
  action: z.enum(["latency", "bandwidth", "reset", "refuse", "black-hole", "cut"]),
  delay: usually(time, 200),
  rate: usually(size(1), 10_000),
  bytes: usually(size(), 100),
  ...selection,
});
type Tcp = z.output<typeof schema>;

/** A loopback proxy, put in place by rewriting a variable. */
export const tcp = faultKind({
  schema,
  describe({ env, action, delay, rate, bytes, ...which }) {
    const effect = {
      latency: `answers ${formatDuration(delay)} late on`,
      bandwidth: `carries ${rate} bytes a second on`,
      reset: "resets",
      refuse: "refuses",
      "black-hole": "never answers",
      cut: `ends after ${bytes} bytes on`,
    }[action];
    return `${env} ${effect} ${describeSelection(which, "connections")}`;
  },
  inject: (fault, injector, trigger) =>
    injector.onceSet(fault.env, async () => {
      const upstream = upstreamOf(fault.env, injector);
      const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
        client.on("error", () => client.destroy());
        if (trigger.takesNext()) disturb(fault, client, upstream, injector, trigger);
        else relay(client, upstream, injector);
      });
      upstream.redirect(await listen(withinLimit(server, injector)));
    }),
});

function disturb(
  { action, delay, rate, bytes }: Tcp,
  client: Socket,
  upstream: Upstream,
  injector: FaultInjector,
  trigger: Trigger,
): void {
  // A connection that ends sooner has not been cut.
  if (action !== "cut") trigger.fire();
  const reset = (): void => abandon(client);
  const ways = {
    latency: () => relay(client, upstream, injector, delayed(delay)),
    bandwidth: () => relay(client, upstream, injector, [throttled(rate)], [throttled(rate)]),
    cut: () => relay(client, upstream, injector, [cutAfter(bytes, () => trigger.fire())]),
    // A port that is really closed could not count the attempts, so a refusal is a reset before any byte is read.
    refuse: reset,
    // Some protocols wait for the server to speak first.
    reset: () => client.once("data", reset).setTimeout(GREETING_MS, reset),
    "black-hole": () => client.on("data", (chunk) => injector.countBytes(chunk.length)),
  };
  ways[action]();
}

/** A socket that has begun to shut down cannot be reset. */
function abandon(client: Socket): void {
  if (client.destroyed || client.writableEnded) client.destroy();
  else client.resetAndDestroy();
}

function relay(
  client: Socket,
  { host, port }: Upstream,
  injector: FaultInjector,
  down: Transform[] = [],
  up: Transform[] = [],
): void {
  const server = connect({ host, port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true });
  server.on("error", () => abandon(client));
  // After a clean close on both sides, what the client sent may still be on its way.
  client.on("close", (failed) => (failed || !server.readableEnded) && server.destroy());
  for (const [from, transforms, to] of [
    [client, up, server],
    [server, down, client],
  ] as const) {
    from.on("data", (chunk) => injector.countBytes(chunk.length));
    transforms.reduce<NodeJS.ReadableStream>((source, transform) => source.pipe(transform), from).pipe(to);
  }
}

/** Each chunk is due a fixed time after it came, so that delays do not add up over a long answer. */
function delayed(delayMs: number): Transform[] {
  const due: number[] = [];
  const stamp = new Transform({
    objectMode: true,
    highWaterMark: WINDOW_BYTES / 65_536,
    transform(chunk, _, done) {
      due.push(performance.now() + delayMs);
      done(null, chunk);
    },
  });
  const hold = new Transform({
    writableObjectMode: true,
    transform(chunk, _, done) {
      const waitMs = (due.shift() ?? 0) - performance.now();
      if (waitMs > 0) setTimeout(done, waitMs, null, chunk);
      else done(null, chunk);
    },
  });
  return [stamp, hold];
}

function throttled(rate: number): Transform {
  const sliceBytes = Math.ceil(rate / SLICES_A_SECOND);
  let dueAt = 0;
  return new Transform({
    async transform(chunk: Buffer, _, done) {
      // A timer that rings late is made up for, but an idle connection saves nothing up.
      if (performance.now() - dueAt > 1000 / SLICES_A_SECOND) dueAt = performance.now();
      for (let at = 0; at < chunk.length; at += sliceBytes) {
        const slice = chunk.subarray(at, at + sliceBytes);
        dueAt += (1000 * slice.length) / rate;
        if (dueAt > performance.now()) await sleep(dueAt - performance.now());
        this.push(slice);
      }
      done();
    },
  });
}

function cutAfter(bytes: number, onCut: () => void): Transform {
  let left = bytes;
  return new Transform({
    transform(chunk: Buffer, _, done) {
      if (left > 0) this.push(chunk.subarray(0, left));
      if (left >= 0 && chunk.length > left) {
        onCut();
        this.push(null);
      }
      left -= chunk.length;
      done();
    },
  });
}
