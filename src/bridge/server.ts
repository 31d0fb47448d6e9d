import { EventEmitter } from "node:events";
import type { AddressInfo } from "node:net";
import swagger from "@fastify/swagger";
import Fastify, { type FastifyError, type FastifyInstance } from "fastify";
import manifest from "../../package.json" with { type: "json" };
import { keepSchedules } from "../app/jobs/schedules.ts";
import { whoIsCalling } from "../app/manage-lessons/actor.ts";
import { watchStore } from "../app/watch-store.ts";
import { DojoError, type ErrorCode, explain, systemCodeOf } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { installAuth } from "./auth.ts";
import { guardRoutes } from "./routes/guard.ts";
import { jobRoutes } from "./routes/jobs.ts";
import { lessonRoutes } from "./routes/lessons.ts";
import { pageRoutes } from "./routes/page.ts";
import type { Served } from "./routes/schema.ts";
import { trialRoutes } from "./routes/trials.ts";
import { loadTokens, type Tokens } from "./token.ts";

const LOOPBACK = "127.0.0.1";
const USUAL_PORT = 7410;
const LARGEST_BODY = 1024 * 1024;
const STATUSES: Partial<Record<ErrorCode, number>> = {
  unknown_trial: 404,
  unknown_lesson: 404,
  unknown_job: 404,
  needs_person: 403,
  internal: 500,
  system: 500,
  store: 500,
};

export interface Bridge {
  /** The review page, with the token. */
  url: string;
  origin: string;
  tokenFile: string;
  /** For Claude Code's HTTP hooks. */
  hookUrl: string;
  close(): Promise<void>;
}

export async function startBridge(
  cwd: string,
  port: number | undefined,
  onMessage: (text: string) => void,
): Promise<Bridge> {
  const changes = new EventEmitter().setMaxListeners(0);
  const watch = await watchStore(cwd, () => changes.emit("change"));
  const tokens = loadTokens();
  const app = await buildApp({ cwd: watch.repository.root, by: await whoIsCalling(cwd) }, tokens, changes);
  const listen = (at: number): Promise<unknown> => app.listen({ host: LOOPBACK, port: at });
  await listen(port ?? USUAL_PORT).catch((error: unknown) => {
    if (systemCodeOf(error) !== "EADDRINUSE") throw error;
    if (port === undefined) return listen(0);
    throw new DojoError("usage", `Port ${port} is in use.`, "Give another, or leave --port out.");
  });
  const stopSchedules = keepSchedules(watch.repository, onMessage);
  const origin = `http://${LOOPBACK}:${(app.server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/?token=${tokens.full}`,
    origin,
    tokenFile: tokens.file,
    hookUrl: `${origin}/hooks/claude?token=${tokens.hook}`,
    async close() {
      stopSchedules();
      await app.close();
      watch.close();
    },
  };
}

async function buildApp(served: Served, tokens: Tokens, changes: EventEmitter): Promise<FastifyInstance> {
  const app = Fastify({
    bodyLimit: LARGEST_BODY,
    forceCloseConnections: true,
    requestTimeout: 30_000,
    ajv: { customOptions: { removeAdditional: false } },
  });
  await installAuth(app, tokens);
  await app.register(swagger, {
    openapi: {
      info: {
        title: "Dojo Bridge",
        version: manifest.version,
        description: "An error is `{error: {code, message, hint}}`.",
      },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
  });
  app.addHook("preValidation", async (request) => {
    if (request.method === "POST") request.body ??= {};
    // The validator would read null as false or as "", so `"sandbox": null` would turn the sandbox off.
    if (isObject(request.body))
      request.body = Object.fromEntries(Object.entries(request.body).filter(([, value]) => value !== null));
  });
  const seeDescription = "/api/openapi.json describes the API.";
  app.setErrorHandler((error: FastifyError, _, reply) => {
    const isClients = error.statusCode !== undefined && error.statusCode < 500;
    const { code, message, hint } = isClients
      ? new DojoError("usage", `${error.message}${particularsOf(error)}.`, seeDescription)
      : explain(error);
    return reply
      .code(isClients ? (error.statusCode ?? 400) : (STATUSES[code] ?? 400))
      .send({ error: { code, message, hint } });
  });
  app.setNotFoundHandler((_, reply) =>
    reply.code(404).send({ error: { code: "usage", message: "There is no such route.", hint: seeDescription } }),
  );
  for (const path of ["/api/openapi.json", "/openapi.json"])
    app.get(path, { schema: { hide: true } }, async () => app.swagger());
  for (const add of [trialRoutes, lessonRoutes, guardRoutes]) add(app, served);
  jobRoutes(app, served, changes);
  pageRoutes(app);
  return app;
}

/** What Fastify's own message leaves out. */
function particularsOf({ statusCode, validation }: FastifyError): string {
  if (statusCode === 415) return ": send the header Content-Type: application/json";
  const { additionalProperty, allowedValues } = validation?.[0]?.params ?? {};
  const named = [additionalProperty ?? allowedValues ?? []].flat();
  return named.length > 0 ? `: ${named.join(", ")}` : "";
}
