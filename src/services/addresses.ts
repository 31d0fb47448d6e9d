import type { Kind } from "./built-in/server.ts";

/** Where a throwaway server listens on loopback. */
export interface Endpoint {
  kind: Kind;
  port: number;
  password: string;
}

/** A variable's value that leads to a server. */
export interface Address {
  kind: Kind | "other";
  /** Undefined where it names none, or none that is a plain word. */
  user: string | undefined;
  database: string | undefined;
  /** The same address in the same form, but for a throwaway server. */
  at(endpoint: Endpoint, user: string, database: string): string;
}

const HOST = "127.0.0.1";
const KINDS: [Address["kind"], RegExp][] = [
  ["postgres", /^(?:postgres|postgis|pgsql|psql|pgx?\d?$)/],
  ["mysql", /^(?:mysql|mariadb|trilogy)/],
  ["redis", /^(?:redis|valkey)/],
  ["other", /^(?:mongodb|mssql|sqlserver|sqlsrv|oracle|cockroach|clickhouse|ecto$|prisma)/],
];
const URL_FORM =
  /^(?<wrapper>(?:jdbc|r2dbc):)?(?<scheme>[a-z][\w+.-]*):\/\/(?:(?<user>[^:/@]*)(?::(?!\d+\/).*?)?@)?[^/?]*(?:\/(?<path>[^?]*))?(?:\?(?<query>.*))?$/i;
/** As Go's MySQL driver takes it. */
const GO_FORM = /^(?:(?<user>[^:@]*)(?::.*)?@)?(?:tcp|unix)\(.*\)\/(?<path>[^?]*)(?:\?(?<query>.*))?$/;
/** As libpq takes it. */
const KEYWORD_FORM = /^(?=(?:.*\s)?dbname=(?<path>\S+))(?=(?:.*\s)?user=(?<user>\S+)|)\w+=/;
/** These would lead to another server, or ask for encryption, or may be secret. */
const CONNECTION_OPTION = /ssl|tls|host|^port$|socket|user|pass|service|token|secret|key|auth|binding|gss|^dbname$/i;

/** The kind of server that a scheme or a driver's name stands for. */
export function kindOf(name: string): Address["kind"] | undefined {
  return KINDS.find(([, pattern]) => pattern.test(name.toLowerCase()))?.[0];
}

/** Undefined for a name that could not stand within SQL quotes, such as one that a `.env` file fills in. */
export function plainName(name: string | undefined): string | undefined {
  return /^(?!pg_)\w[\w-]{0,62}$/.test(name ?? "") ? name : undefined;
}

export function parseAddress(value: string): Address | undefined {
  const url = URL_FORM.exec(value)?.groups;
  const go = GO_FORM.exec(value)?.groups;
  const parts = url ?? go ?? KEYWORD_FORM.exec(value)?.groups;
  if (parts === undefined) return undefined;
  const { wrapper = "", scheme = "", user, path = "", query = "" } = parts;
  const kind = url ? kindOf(scheme) : go ? "mysql" : "postgres";
  if (kind === undefined) return undefined;
  const options = query.split("&").filter((option) => option && !CONNECTION_OPTION.test(option.replace(/=.*/, "")));
  const withOptions = (...more: string[]): string => [...options, ...more].join("&").replace(/^(?=.)/, "?");
  return {
    kind,
    user: plainName(user),
    database: plainName(path),
    at({ port, password }, name, database) {
      if (kind === "redis") {
        const plain = scheme.startsWith("valkey") ? "valkey" : "redis";
        return `${plain}://${HOST}:${port}${/^\d+$/.test(path) ? `/${path}` : ""}${withOptions()}`;
      }
      if (go && !url) return `${name}:${password}@tcp(${HOST}:${port})/${database}${withOptions()}`;
      if (!url) return `host=${HOST} port=${port} user=${name} password=${password} dbname=${database}`;
      return wrapper === "jdbc:"
        ? `jdbc:${scheme}://${HOST}:${port}/${database}${withOptions(`user=${name}`, `password=${password}`)}`
        : `${wrapper}${scheme}://${name}:${password}@${HOST}:${port}/${database}${withOptions()}`;
    },
  };
}
