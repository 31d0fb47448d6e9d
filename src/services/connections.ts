import type { Variables } from "../process/secrets.ts";
import { type Address, kindOf, parseAddress, plainName } from "./addresses.ts";

export type Part = "host" | "port" | "user" | "password" | "database";

/** The variables that together lead to one database: a URL, or its parts as in DB_HOST and DB_PORT, or both. */
export interface Connection {
  /** "sql" where only the names say that it is a database. */
  kind: Address["kind"] | "sql";
  /** The variable to name in a message. */
  name: string;
  address?: Address;
  /** What the names of its parts start with. */
  prefix: string;
  /** By the variable's name. */
  parts: Map<string, Part>;
  user: string | undefined;
  database: string | undefined;
}

const PARTS: Record<string, Part> = {
  ...{ HOST: "host", HOSTNAME: "host", SERVER: "host", PORT: "port", USER: "user", USERNAME: "user" },
  ...{ PASSWORD: "password", PASS: "password", PWD: "password", NAME: "database", DB: "database" },
  ...{ DATABASE: "database", DBNAME: "database" },
};
const PREFIXES = [
  /^(?:\w+_)?(?<driver>POSTGRES(?:QL)?|PG|MYSQL|MARIADB|REDIS|VALKEY)_+(?:TEST_|DB_)?$|^(?<libpq>PG)$/,
  /^(?:TEST_|APP_|DJANGO_)?(?:DB|DATABASE|SQL)_+(?:TEST_)?$/,
];
const DRIVER_NAMES = ["CONNECTION", "ENGINE", "DIALECT", "DRIVER", "TYPE", "CLIENT", "ADAPTER"];
const USUAL_PORTS: Record<string, Address["kind"]> = { 5432: "postgres", 3306: "mysql", 27017: "other", 1433: "other" };

/** Dojo's own variables are no project's. */
export function connectionsIn(variables: Variables): Connection[] {
  const names = Object.keys(variables).filter((name) => variables[name] && !name.startsWith("DOJO_"));
  const byUrl = names.flatMap((name) => {
    const address = parseAddress(variables[name] ?? "");
    if (address === undefined) return [];
    // SPRING_DATASOURCE_URL comes with SPRING_DATASOURCE_PASSWORD. APP_DSN has nothing to do with APP_PORT.
    const prefix = name.replace(/UR[LI]$/, "");
    const logins = [...partsAfter(prefix, variables)].filter(([, part]) => part === "user" || part === "password");
    const parts = new Map(variables[name]?.startsWith("jdbc:") ? logins : []);
    const user = address.user ?? partOf("user", parts, variables);
    return [{ kind: address.kind, name, address, prefix, parts, user, database: address.database }];
  });
  const prefixes = names.flatMap((name) =>
    Object.keys(PARTS).flatMap((part) => (name.endsWith(part) ? name.slice(0, -part.length) : [])),
  );
  return [...byUrl, ...[...new Set(prefixes)].flatMap((prefix) => byParts(prefix, variables) ?? [])];
}

function byParts(prefix: string, variables: Variables): Connection | undefined {
  const match = PREFIXES.map((pattern) => pattern.exec(prefix)).find(Boolean);
  if (!match) return undefined;
  const driver = DRIVER_NAMES.map((name) => variables[prefix + name]).find(Boolean) ?? "";
  if (/sqlite/i.test(driver)) return undefined;
  const parts = partsAfter(prefix, variables);
  const named = kindOf(match.groups?.driver ?? match.groups?.libpq ?? driver.replace(/.*\./, ""));
  const kind = named ?? USUAL_PORTS[variables[`${prefix}PORT`] ?? ""] ?? "sql";
  const host = [...parts].find(([, part]) => part === "host")?.[0];
  // DB_NAME alone may name a SQLite file.
  if (kind === "sql" && [...parts.values()].every((part) => part === "database")) return undefined;
  const [user, database] = [partOf("user", parts, variables), partOf("database", parts, variables)];
  return { kind, name: host ?? [...parts.keys()][0] ?? prefix, prefix, parts, user, database };
}

function partsAfter(prefix: string, variables: Variables): Map<string, Part> {
  return new Map(
    Object.entries(PARTS).flatMap(([end, part]) =>
      variables[prefix + end] === undefined ? [] : [[prefix + end, part] as const],
    ),
  );
}

function partOf(wanted: Part, parts: ReadonlyMap<string, Part>, variables: Variables): string | undefined {
  return plainName(variables[[...parts].find(([, part]) => part === wanted)?.[0] ?? ""]);
}
