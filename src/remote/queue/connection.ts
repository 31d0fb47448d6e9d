import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis, type RedisOptions } from "ioredis";
import { DojoError, messageOf } from "../../core/errors.ts";
import { KEYS } from "./wire.ts";

const FIRST_CONTACT_MS = 3000;
const RECONNECT_MS = 250;
/** Long enough for the largest message on a slow link. */
const COMMAND_TIMEOUT_MS = 120_000;
/** A server that is starting, or handing over to its replica, says these. */
const PASSING_REPLY = /^(?:LOADING|READONLY|TRYAGAIN|MASTERDOWN|UNBLOCKED|BUSY)\b/;

const RECONNECTING = {
  retryStrategy: () => RECONNECT_MS,
  // After a failover the host's name leads to the new primary, while an open connection stays with the old one.
  reconnectOnError: ({ message }: Error) => /\b(?:READONLY|LOADING)\b/.test(message),
  // The check needs INFO, and prints a warning at each connection of a user who may not run that.
  enableReadyCheck: false,
};

const HINTS: [RegExp, string][] = [
  [/certificate/i, "Use the host that its certificate names. Name a private authority's file in NODE_EXTRA_CA_CERTS."],
  [/^(?:CROSSSLOT|MOVED|CLUSTERDOWN)\b/, "Use a server that is not in cluster mode."],
  [/^(?:WRONGPASS|NOAUTH)\b/, "Check the URL's user and password. A password with no user goes after a colon."],
  [/^NOPERM\b/, "Let this user run scripts and use the keys dojo:*."],
  [/^OOM\b/, "Raise its maxmemory."],
];

export interface Address {
  /** Host and port, which are all that may be shown. */
  shown: string;
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls"> & typeof RECONNECTING;
}

export function parseAddress(text: string): Address {
  try {
    const { protocol, hostname, port, pathname, username, password, search, hash, host } = new URL(text);
    // What follows a bare # or ? in a password would be cut off, and what precedes it taken for the host.
    if (/^rediss?:$/.test(protocol) && hostname !== "" && /^\/?\d*$/.test(pathname) && search + hash === "") {
      const name = hostname.replace(/^\[|\]$/g, "");
      const options = {
        host: name,
        port: Number(port || 6379),
        db: Number(pathname.slice(1)),
        username: decodeURIComponent(username) || undefined,
        password: decodeURIComponent(password) || undefined,
        // Node sends no server name unless it is told to, and a hosted server may be found by nothing else.
        tls: protocol === "rediss:" ? { servername: isIP(name) ? undefined : name } : undefined,
        ...RECONNECTING,
      };
      return { shown: host, options };
    }
  } catch {
    // The parser's own message would quote the password.
  }
  const hint =
    "Write it as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or with rediss:// for TLS. Percent-encode any / ? # or % in the password.";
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
    new Promise((resolve, reject) => redis.on("ready", resolve).on("error", reject))
      // BullMQ's worker would wait in silence on a server that runs no script for it, or keeps its keys apart.
      .then(() => redis.eval("return 1", 2, KEYS.presence, KEYS.request("")))
      .then(
        () => undefined,
        (error: unknown) => messageOf(error) || "it is unreachable",
      ),
    sleep(FIRST_CONTACT_MS, "it does not answer", { ref: false }),
  ]);
  if (failure === undefined) return redis;
  redis.disconnect();
  throw new DojoError(
    "remote",
    `Redis at ${shown} cannot be used: ${failure.replace(/\.$/, "")}.`,
    hintFor(failure) ?? "Check that the server runs, the URL, and whether it needs rediss:// (TLS) or redis://.",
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
    hintFor(messageOf(error)) ?? "Dojo needs the primary of Redis 6.2 or later, or of Valkey.",
  );
}

function hintFor(failure: string): string | undefined {
  return HINTS.find(([sign]) => sign.test(failure))?.[1];
}

/** Ends early, and quietly, when the signal is given. */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}
