import { request } from "node:http";
import * as z from "zod/mini";
import {
  line,
  MOST_CONNECTIONS,
  MOST_FAULTS,
  share,
  text,
  time,
  timeout,
  urlPath,
  usually,
  whole,
} from "../../config/values.ts";
import { eventually, fetchPath, serviceAddress } from "../../services/network.ts";
import { type RunningService, runLine } from "../../services/running-service.ts";
import type { FaultInjector } from "../injector/fault-injector.ts";
import type { Trigger } from "../injector/trigger.ts";
import { faultKind } from "./kind.ts";

/** A healthy page is not worth reading. */
const LONGEST_PASS = 60;

const schema = z.strictObject({
  service: text(),
  path: usually(urlPath, "/"),
  method: usually(z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]), "GET"),
  body: z.optional(text()),
  requests: usually(whole(0, MOST_FAULTS), 40),
  concurrency: usually(whole(1, MOST_CONNECTIONS), 4),
  abort: usually(share, 0),
  abort_within: usually(time, 50),
  patience: usually(timeout, 2000),
  /** The path that the health check asks for. */
  probe: z.optional(urlPath),
  expect: z.optional(text()),
  check: z.optional(line),
});
type Clients = z.output<typeof schema>;

/** Load on a service that the trial started, then a check of its health. */
export const clients = faultKind({
  schema,
  describe: ({ service, path, method, requests, concurrency, abort }) =>
    `${requests} requests to ${method} ${path} of ${service}, ${concurrency} at a time${abort > 0 ? `, ${Math.round(abort * 100)}% aborted` : ""}`,
  inject(fault, injector, trigger) {
    injector.beforeCommand.push(async () => {
      const { port } = injector.services.get(fault.service) as RunningService;
      const complaints: string[] = [];
      let sent = 0;
      const client = async (): Promise<void> => {
        // A service that has stopped answering would cost the whole patience again and again.
        while (sent < fault.requests && complaints.length < fault.concurrency) {
          const complaint = await send(fault, port, ++sent, injector, trigger);
          if (complaint) complaints.push(complaint);
        }
      };
      await Promise.all(Array.from({ length: fault.concurrency }, client));
      if (fault.abort === 1) return;
      const message =
        complaints.length > 0
          ? `${fault.method} ${fault.path}: ${complaints[0]}`
          : `all ${sent} requests were answered`;
      injector.reportHealthCheck({
        name: `${fault.service} answers ${fault.path} under load`,
        passed: complaints.length === 0,
        message,
      });
    });
  },
  addHealthCheck({ service, path, probe: healthPath = path, expect = "", check, patience, method }, injector) {
    injector.beforeCommand.push(async () => {
      const { port } = injector.services.get(service) as RunningService;
      let message = "";
      const isSound = async (): Promise<boolean> => {
        if (check !== undefined) {
          const { passed, output } = await runLine(
            check,
            { cwd: injector.request.root, env: { ...injector.faultFreeEnv, PORT: `${port}`, DOJO_REPORT: undefined } },
            Math.ceil(5 * patience),
          );
          message = output;
          return passed;
        }
        const { status, body } = await fetchPath(port, healthPath, patience);
        message = `GET ${healthPath}: ${status || ""} ${body}`;
        // A path that takes only another method is alive if it says so.
        return status > 0 && status < (method === "GET" || healthPath !== path ? 400 : 500) && body.includes(expect);
      };
      let passed = false;
      // A restart that begins during the check must not use up its patience.
      for (let awaited: Promise<void> | undefined; !passed && awaited !== injector.restarting; ) {
        awaited = injector.restarting;
        await awaited;
        passed = await eventually(isSound, patience);
      }
      const shown = passed ? message.replace(/\s+/g, " ").slice(0, LONGEST_PASS) : message;
      injector.reportHealthCheck({ name: `${service} is sound after load on ${path}`, passed, message: shown });
    });
  },
});

/** Resolves with what went wrong, for a request that was not to be aborted. */
function send(
  fault: Clients,
  port: number,
  number: number,
  injector: FaultInjector,
  trigger: Trigger,
): Promise<string | undefined> {
  const { path, method, body, abort, abort_within, patience } = fault;
  const aborts = trigger.chance(`abort ${number}`) < abort;
  const headers =
    body === undefined
      ? {}
      : {
          "content-type": /^\s*[[{]/.test(body) ? "application/json" : "text/plain",
          "content-length": Buffer.byteLength(body),
        };
  return new Promise((resolve) => {
    const outgoing = request({ ...serviceAddress(port), path, method, headers, agent: false, timeout: patience });
    let isOver = false;
    const finish = (complaint?: string): void => {
      isOver = true;
      outgoing.destroy();
      resolve(aborts ? undefined : complaint);
    };
    const hangUp = (): void => {
      if (!isOver) trigger.fire();
      finish();
    };
    outgoing
      .on("error", (error) => finish(error.message || "no connection"))
      .on("timeout", () => finish("no answer in time"));
    outgoing.end(body, () => {
      if (abort === 0) trigger.fire();
      // The clients leave in turn: as soon as they have asked, a while later, and on the first bytes of the answer.
      const waitMs = [abort_within * trigger.chance(`wait ${number}`), patience / 4, 0][number % 3];
      if (aborts) waitMs === 0 ? hangUp() : setTimeout(hangUp, waitMs);
    });
    outgoing.on("response", (answer) => {
      const { statusCode = 0 } = answer;
      answer
        .on("error", () => finish("the answer was cut short"))
        .on("end", () => finish(statusCode >= 500 ? `status ${statusCode}` : undefined));
      answer.on("data", (chunk) => {
        injector.countBytes(chunk.length);
        if (aborts) setImmediate(hangUp);
      });
    });
  });
}
