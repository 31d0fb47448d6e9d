import { isIPv4, type Server } from "node:net";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { DojoError } from "../../core/errors.ts";
import { readText } from "../../core/files.ts";
import { LOOPBACK } from "../../services/network.ts";
import type { FaultInjector } from "./fault-injector.ts";

const USUAL_PORTS: Record<string, number> = {
  ...{ http: 80, ws: 80, https: 443, wss: 443, postgres: 5432, postgresql: 5432, mysql: 3306, mariadb: 3306 },
  ...{ redis: 6379, rediss: 6379, mongodb: 27017, amqp: 5672, nats: 4222, smtp: 25 },
};
const ADDRESS =
  /^(?<before>(?<scheme>[a-z][\w+.:-]*):\/\/(?:[^/?#]*@)?)?(?<host>\[[\da-f:.]+\]|[\w.-]+)(?::(?<port>\d+))?(?<after>[/?#].*)?$/is;

export interface Upstream {
  host: string;
  port: number;
  scheme: string;
  /** Makes the variable lead to a proxy's port. */
  redirect(port: number, scheme?: string): void;
}

/** Where a variable leads: a URL, HOST:PORT, or a port on loopback. Its value may hold a password, so no message shows it. */
export function upstreamOf(variable: string, injector: FaultInjector): Upstream {
  const refuse = (problem: string, hint: string): DojoError =>
    new DojoError("chaos", `No proxy can be put in place: ${variable} ${problem}.`, hint);
  // A program that loads `.env` itself lets the environment win.
  const files = [process.cwd(), injector.request.root].map(
    (folder) => parseEnv(readText(join(folder, ".env")) ?? "") as NodeJS.ProcessEnv,
  );
  const value = [injector.env, ...files].find((each) => each[variable])?.[variable];
  if (value === undefined)
    throw refuse(
      "is not set",
      "Set it, or have a service export it. A sandbox drops `.env` and variables that hold a password.",
    );

  const isPort = /^\d+$/.test(value);
  const {
    before = "",
    scheme = "",
    host: written = "",
    port,
    after = "",
  } = ADDRESS.exec(isPort ? `localhost:${value}` : value)?.groups ?? {};
  const host = written.replace(/^\[|\]$/g, "");
  const number = Number(port ?? USUAL_PORTS[scheme.toLowerCase().replace(/^jdbc:|\+.*/g, "")]);
  if (!(number > 0 && number < 65_536))
    throw refuse("names no host and port", "It must be a URL, HOST:PORT or a port.");
  if (!isLoopback(host) && !injector.request.allowedHosts.includes(host.toLowerCase()))
    throw refuse(
      `leads to ${host}, which is not on loopback`,
      "To put faults on that host's traffic, add it to `chaos_hosts` in ~/.config/dojo/config.toml.",
    );
  const redirect = (own: number, newScheme = scheme): void => {
    // A certificate for "localhost" must still fit.
    const address = `${host === "localhost" ? host : LOOPBACK}:${own}`;
    injector.env[variable] = isPort ? `${own}` : `${newScheme}${before.slice(scheme.length)}${address}${after}`;
  };
  return { host, port: number, scheme: scheme.toLowerCase(), redirect };
}

function isLoopback(host: string): boolean {
  return /^(?:localhost|0\.0\.0\.0|::1)$/i.test(host) || (isIPv4(host) && host.startsWith("127."));
}

export function withinLimit<Proxy extends Server>(server: Proxy, injector: FaultInjector): Proxy {
  server.maxConnections = injector.request.chaos.limits.connections;
  return server.on("drop", () => injector.exceed("connections"));
}
