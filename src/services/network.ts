import { randomInt } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { systemCodeOf } from "../core/errors.ts";

export const LOOPBACK = "127.0.0.1";
const MALFORMED_REQUEST = "dojo-ready?\r\n\r\n";
const QUIET_PORTS = [20_000, 32_768] as const;
const MOST_TRIES = 100;
const POLL_MS = 20;
const LONGEST_ANSWER = 1_000_000;

export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, LOOPBACK), "listening");
  return (server.address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

export async function isFree(port: number): Promise<boolean> {
  const server = createServer();
  try {
    await listen(server, port);
    await once(server.close(), "close");
    return true;
  } catch {
    return false;
  }
}

/** A free port that is likely to stay so between runs, since the system hands out none this low by itself. */
export async function quietPort(taken: readonly number[]): Promise<number> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const port = randomInt(...QUIET_PORTS);
    if (!taken.includes(port) && (await isFree(port))) return port;
  }
  return freePort();
}

/** A server that binds "localhost" may be on either loopback address. */
export function serviceAddress(port: number) {
  return { host: "localhost", port, autoSelectFamily: true };
}

export function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(serviceAddress(port), () => resolve(Boolean(socket.destroy())));
    socket.on("error", () => resolve(false));
  });
}

/**
 * Whether a server is reading requests. It is sent a malformed one, which it refuses without calling the app, so no
 * fault is used up. One that hangs up on that is sent a real request.
 */
export async function answersHttp(port: number, timeoutMs: number): Promise<boolean> {
  const reply = await new Promise<"answer" | "hang-up" | "none">((resolve) => {
    const socket = connect({ ...serviceAddress(port), timeout: timeoutMs }, () => socket.write(MALFORMED_REQUEST));
    const finish = (how: "answer" | "hang-up" | "none"): void => {
      socket.destroy();
      resolve(how);
    };
    // A connection to a closed port on loopback can meet itself.
    socket.on("data", () => finish(socket.localPort === port ? "none" : "answer"));
    socket.on("end", () => finish("hang-up"));
    socket.on("timeout", () => finish("none"));
    socket.on("error", (error) => finish(systemCodeOf(error) === "ECONNRESET" ? "hang-up" : "none"));
  });
  return reply === "hang-up" ? (await fetchPath(port, "/", timeoutMs)).status > 0 : reply === "answer";
}

/** The status is 0 where no whole answer came. */
export function fetchPath(port: number, path: string, timeoutMs: number): Promise<{ status: number; body: string }> {
  return new Promise((resolve) => {
    const fail = (error: Error): void =>
      resolve({
        status: 0,
        body: error.name === "AbortError" ? "no answer in time" : error.message || "no connection",
      });
    get(
      { ...serviceAddress(port), path, agent: false, signal: AbortSignal.timeout(Math.ceil(timeoutMs)) },
      (response) => {
        let body = "";
        response.setEncoding("utf8").on("data", (chunk) => {
          if (body.length < LONGEST_ANSWER) body += chunk;
        });
        response.on("end", () => resolve({ status: response.statusCode ?? 0, body })).on("error", fail);
      },
    ).on("error", fail);
  });
}

export async function eventually(
  holds: () => boolean | Promise<boolean>,
  limitMs: number,
  hopeless = () => false,
): Promise<boolean> {
  for (const deadline = Date.now() + limitMs; !(await holds()); await sleep(POLL_MS)) {
    if (Date.now() > deadline || hopeless()) return false;
  }
  return true;
}
