import { setTimeout as sleep } from "node:timers/promises";
import { Redis, type RedisOptions } from "ioredis";
import { DojoError, messageOf } from "../../core/errors.ts";

const FIRST_CONTACT_MS = 3000;
const RECONNECT_MS = 250;
/** Long enough for the largest message on a slow link. */
const COMMAND_TIMEOUT_MS = 120_000;
/** A server that is starting, or handing over to its replica, says these. */
const PASSING_REPLY = /^(?:LOADING|READONLY|TRYAGAIN|MASTERDOWN|UNBLOCKED|BUSY)\b/;

export interface Address {
  /** Host and port, which are all that may be shown. */
  shown: string;
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls"> & { retryStrategy(): number };
}

export function parseAddress(text: string): Address {
  try {
    const { protocol, hostname, port, pathname, username, password, search, host } = new URL(text);
    if (/^rediss?:$/.test(protocol) && hostname !== "" && /^\/?\d*$/.test(pathname) && search === "") {
      const options = {
        host: hostname.replace(/^\[|\]$/g, ""),
        port: Number(port || 6379),
        db: Number(pathname.slice(1)),
        username: decodeURIComponent(username) || undefined,
        password: decodeURIComponent(password) || undefined,
        tls: protocol === "rediss:" ? {} : undefined,
        retryStrategy: () => RECONNECT_MS,
      };
      return { shown: host, options };
    }
  } catch {
    // The parser's own message would quote the password.
  }
  const hint = "Write it as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or with rediss:// for TLS.";
  throw new DojoError("usage", "The Redis URL cannot be read.", hint);
}

/** The connection mends itself. While it is down a command fails at once, so that no caller waits unawares. */
export async function connect({ shown, options }: Address): Promise<Redis> {
  const redis = new Redis({
    ...options,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    commandTimeout: COMMAND_TIMEOUT_MS,
    disconnectTimeout: 0,
  });
  const failure = await Promise.race([
    new Promise<string | undefined>((resolve) => {
      redis.on("ready", () => resolve(undefined)).on("error", (error) => resolve(error.message || "it is unreachable"));
    }),
    sleep(FIRST_CONTACT_MS, "it does not answer", { ref: false }),
  ]);
  if (failure === undefined) return redis;
  redis.disconnect();
  throw new DojoError(
    "remote",
    `Redis at ${shown} cannot be used: ${failure.replace(/\.$/, "")}.`,
    "Check that the server runs, and the URL's host, port and password.",
  );
}

/** The server has heard the command and said no, as when it is out of memory. Trying again would not help. */
export function isRefusal(error: unknown): boolean {
  return error instanceof Error && error.name === "ReplyError" && !PASSING_REPLY.test(error.message);
}

export function refusal({ shown }: Address, error: unknown): DojoError {
  return new DojoError(
    "remote",
    `Redis at ${shown} refused a command: ${messageOf(error).replace(/\.$/, "")}.`,
    "Check its memory limit, and that this user may run scripts and use the keys dojo:*.",
  );
}

/** Ends early, and quietly, when the signal is given. */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}
