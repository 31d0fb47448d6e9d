import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request as plainRequest,
  type ServerResponse,
  STATUS_CODES,
} from "node:http";
import { request as secureRequest } from "node:https";
import { connect, isIP } from "node:net";
import type { Duplex } from "node:stream";
import { connect as secureConnect } from "node:tls";
import * as z from "zod/mini";
import { describeSelection, selection, size, time, urlPath, usually, variable, whole } from "../../config/values.ts";
import { listen } from "../../services/network.ts";
import type { FaultInjector } from "../injector/fault-injector.ts";
import { type Upstream, upstreamOf, withinLimit } from "../injector/upstream.ts";
import { cannotInject, faultKind } from "./kind.ts";

const CREDENTIAL_HEADERS = ["authorization", "x-api-key", "cookie"];

const schema = z.strictObject({
  env: variable,
  action: z.enum(["status", "truncate", "expire"]),
  path: usually(urlPath, "/"),
  status: usually(whole(400, 599), 503),
  retry_after: z.optional(time),
  bytes: z.optional(size()),
  ...selection,
});

/** A loopback proxy that reads HTTP, put in place by rewriting a variable. */
export const http = faultKind({
  schema,
  describe({ env, action, path, status, ...which }) {
    const requests = `requests${path === "/" ? "" : ` for ${path}`}`;
    if (action === "expire") return `${env} answers 401 to a credential after ${which.after ?? 0} ${requests}`;
    return `${env} ${action === "status" ? `answers ${status} to` : "cuts short"} ${describeSelection(which, requests)}`;
  },
  inject: ({ env, action, path, status, retry_after, bytes, after = 0 }, injector, trigger) =>
    injector.onceSet(env, async () => {
      const upstream = upstreamOf(env, injector);
      if (!/^(?:https?)?$/.test(upstream.scheme))
        throw cannotInject(`${env} is no HTTP address`, "Use a tcp fault for it.");
      const uses = new Map<string, number>();
      // A program that logs in again and gets a new credential goes on, as it would with the real service.
      const hasExpired = ({ headers }: IncomingMessage): boolean => {
        if (!CREDENTIAL_HEADERS.some((name) => headers[name])) return false;
        const credential = CREDENTIAL_HEADERS.map((name) => headers[name]).join();
        uses.set(credential, (uses.get(credential) ?? 0) + 1);
        return (uses.get(credential) ?? 0) > after && trigger.fired < trigger.most;
      };
      // Node's own timeouts would be faults that nobody declared.
      const server = createServer({ noDelay: true, requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
        const isTaken =
          request.url?.startsWith(path) && (action === "expire" ? hasExpired(request) : trigger.takesNext());
        if (!isTaken) return forward(request, response, upstream, injector);
        if (action === "truncate")
          return forward(request, response, upstream, injector, { bytes, onCut: () => trigger.fire() });
        trigger.fire();
        const code = action === "expire" ? 401 : status;
        const advice = retry_after === undefined ? {} : { "retry-after": `${Math.ceil(retry_after / 1000)}` };
        request.on("data", (chunk) => injector.countBytes(chunk.length));
        response
          .writeHead(code, { "content-type": "application/json", ...advice })
          .end(JSON.stringify({ error: STATUS_CODES[code] }));
      });
      server.on("upgrade", (request, client, early) => {
        if (/websocket/i.test(request.headers.upgrade ?? "")) return tunnel(request, client, early, upstream, injector);
        // Java offers HTTP/2 on every request. The offer is dropped and the request read again, so that faults reach it.
        const { upgrade: _, connection: __, ...headers } = request.headers;
        client.unshift(Buffer.concat([headOf(request, headers), early]));
        server.emit("connection", client);
      });
      upstream.redirect(await listen(withinLimit(server, injector)), upstream.scheme && "http");
    }),
});

interface Cut {
  /** Left out, half of the body. */
  bytes: number | undefined;
  onCut(): void;
}

function headersFor({ host, port }: Upstream, { headers }: IncomingMessage): IncomingHttpHeaders {
  return { ...headers, host: `${host.includes(":") ? `[${host}]` : host}:${port}` };
}

function headOf({ method, url }: IncomingMessage, headers: IncomingHttpHeaders): Buffer {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`${method} ${url} HTTP/1.1\r\n${lines.join("")}\r\n`, "latin1");
}

function forward(
  request: IncomingMessage,
  response: ServerResponse,
  upstream: Upstream,
  injector: FaultInjector,
  cut?: Cut,
): void {
  const { host, port, scheme } = upstream;
  const options = { host, port, method: request.method, path: request.url, headers: headersFor(upstream, request) };
  const outgoing = (scheme === "https" ? secureRequest : plainRequest)(options).on("error", () => response.destroy());
  response.on("close", () => response.writableFinished || outgoing.destroy());
  request.on("data", (chunk) => injector.countBytes(chunk.length)).pipe(outgoing);
  outgoing.on("response", (answer) => {
    // Node would hold the head back until the body starts, and a stream of events may start much later.
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, answer.rawHeaders).flushHeaders();
    answer.on("data", (chunk) => injector.countBytes(chunk.length)).on("error", () => response.destroy());
    if (cut) truncate(answer, response, cut);
    else answer.pipe(response);
  });
}

function truncate(answer: IncomingMessage, response: ServerResponse, { bytes, onCut }: Cut): void {
  let left = bytes;
  const pass = (chunk: Buffer): void => {
    left ??= Math.floor(Number(answer.headers["content-length"] ?? chunk.length) / 2);
    if (chunk.length <= left) {
      left -= chunk.length;
      response.write(chunk);
      return;
    }
    onCut();
    answer.off("data", pass).off("end", end);
    response.write(chunk.subarray(0, left), () => response.socket?.end());
  };
  const end = (): unknown => response.end();
  answer.on("data", pass).on("end", end);
}

/** A WebSocket passes untouched. */
function tunnel(
  request: IncomingMessage,
  client: Duplex,
  early: Buffer,
  upstream: Upstream,
  injector: FaultInjector,
): void {
  const { host, port, scheme } = upstream;
  const server: Duplex =
    scheme === "https"
      ? secureConnect({ host, port, servername: isIP(host) ? undefined : host })
      : connect({ host, port });
  server.write(Buffer.concat([headOf(request, headersFor(upstream, request)), early]));
  for (const [from, to] of [
    [client, server],
    [server, client],
  ] as const)
    from
      .on("error", () => to.destroy())
      .on("data", (chunk) => injector.countBytes(chunk.length))
      .pipe(to);
}
