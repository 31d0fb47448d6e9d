import rateLimit from "@fastify/rate-limit";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { isSame, type Tokens } from "./token.ts";

const REQUESTS_A_MINUTE = { stranger: 120, person: 1200, hook: 120_000 };
const OWN_HOST = /^(?:127\.0\.0\.1|localhost):(\d+)$/;

declare module "fastify" {
  interface FastifyContextConfig {
    /** The hooks' token is enough. */
    forHooks?: boolean;
  }
}

/** Turns away whatever lacks the token, names another host (as after DNS rebinding), or comes from another site's page. */
export async function installAuth(app: FastifyInstance, tokens: Tokens): Promise<void> {
  const refusalOf = ({
    headers,
    socket,
    query,
    method,
    routeOptions,
  }: FastifyRequest): [status: number, message: string] | undefined => {
    const { host = "", origin, authorization = "" } = headers;
    if (Number(OWN_HOST.exec(host)?.[1]) !== socket.localPort) return [403, "That is not this server's host."];
    if (origin !== undefined && origin !== `http://${host}`) return [403, "That origin is not this server's."];
    const inQuery = (query as { token?: unknown }).token;
    const [bearer, queried] = [
      /^Bearer (\S+)$/i.exec(authorization)?.[1] ?? "",
      typeof inQuery === "string" ? inQuery : "",
    ];
    // A link can only read. A change needs the header, which no form can send.
    const isPerson = isSame(bearer, tokens.full) || (method === "GET" && isSame(queried, tokens.full));
    const isHook = routeOptions.config.forHooks && [bearer, queried].some((given) => isSame(given, tokens.hook));
    return isPerson || isHook ? undefined : [401, "The token is missing or wrong."];
  };
  // Each kind has its own count, so that a stranger cannot use up the guard's.
  const kindOf = (request: FastifyRequest) =>
    refusalOf(request) ? "stranger" : request.routeOptions.config.forHooks ? "hook" : "person";
  await app.register(rateLimit, {
    global: false,
    timeWindow: 60_000,
    keyGenerator: kindOf,
    max: (_, kind) => REQUESTS_A_MINUTE[kind as ReturnType<typeof kindOf>],
  });
  app.addHook("onRequest", app.rateLimit());
  app.addHook("onRequest", async (request, reply) => {
    reply.headers({
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
    });
    const [status, message] = refusalOf(request) ?? [];
    const hint = "Open the address that `dojo serve` printed, or send the header Authorization: Bearer TOKEN.";
    if (status)
      return reply.code(status).send({ error: { code: status === 401 ? "unauthorized" : "forbidden", message, hint } });
  });
}
