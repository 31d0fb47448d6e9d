import type { Variables } from "../process/secrets.ts";
import { type Endpoint, parseAddress } from "./addresses.ts";
import type { Accounts } from "./built-in/server.ts";
import { type Connection, connectionsIn, type Part } from "./connections.ts";
import { LOOPBACK } from "./network.ts";

const USUAL_USERS = { postgres: "postgres", mysql: "root", redis: "" };
const USUAL_DATABASE = "dojo_test";
const USUAL_SCHEMES = { postgres: "postgresql", mysql: "mysql", redis: "redis" };
/** MySQL's limit. */
const LONGEST_USER = 32;
/** Each of these would win over PGHOST, or lead a tool to the user's own server. */
const OVERRIDING = /^PG(?:HOSTADDR|SERVICE|SERVICEFILE|PASSFILE|DATA|REQUIRESSL|REQUIREAUTH|CHANNELBINDING|SSL\w+)$/;

/** New values for those of the variables that lead to a server of one of these kinds. Undefined unsets one. */
export function redirect(variables: Variables, endpoints: readonly Endpoint[]): Variables {
  const changes: Record<string, string | undefined> = {};
  if (endpoints.some(({ kind }) => kind === "postgres"))
    for (const name of Object.keys(variables).filter((each) => OVERRIDING.test(each)))
      changes[name] = name === "PGSSLMODE" ? "disable" : undefined;
  for (const connection of connectionsIn(variables)) {
    const endpoint = endpointFor(connection, endpoints);
    if (endpoint === undefined) continue;
    const { name, address, prefix } = connection;
    const values = valuesFor(connection, endpoint);
    const parts = new Map(connection.parts);
    // A part that is left to its default would lead to the usual port, where the user's own server is.
    if (address === undefined)
      for (const part of ["host", "port", "password"] as const)
        if (![...parts.values()].includes(part)) parts.set(prefix + part.toUpperCase(), part);
    for (const [variable, part] of parts) changes[variable] = values[part];
    if (address) changes[name] = address.at(endpoint, values.user, values.database);
  }
  return changes;
}

/** The variables that a run gets even if the user has none, with the databases and users that theirs name. */
export function usualVariables(variables: Variables, endpoints: readonly Endpoint[]): Variables {
  const connections = connectionsIn(variables).sort((a, b) => rank(a) - rank(b));
  const usual: Record<string, string> = {};
  for (const endpoint of endpoints) {
    const { kind } = endpoint;
    const own = connections.filter((each) => endpointFor(each, endpoints) === endpoint);
    const { host, port, user, password, database } = valuesFor(own[0], endpoint);
    const name = kind === "redis" ? "REDIS_URL" : "DATABASE_URL";
    const given = variables[name];
    // One that leads elsewhere is the project's other database, if it has more than one.
    const isWanted = !given || (parseAddress(given) === undefined && own.length === 0);
    if (isWanted) usual[name] ??= parseAddress(`${USUAL_SCHEMES[kind]}://`)?.at(endpoint, user, database) ?? "";
    if (kind === "postgres")
      Object.assign(
        usual,
        { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password },
        {
          PGDATABASE: database,
          PGSSLMODE: "disable",
        },
      );
    // Its clients take "localhost" to mean the socket, whatever the port.
    if (kind === "mysql")
      Object.assign(
        usual,
        { MYSQL_HOST: host, MYSQL_TCP_PORT: port, MYSQL_PORT: port, MYSQL_PWD: password },
        {
          MYSQL_UNIX_PORT: "/nonexistent/mysql.sock",
        },
      );
  }
  return usual;
}

/** What a server must hold for any of these sets of variables to work. */
export function accountsFor(sources: readonly Variables[], endpoint: Endpoint, all: readonly Endpoint[]): Accounts {
  const own = sources.flatMap(connectionsIn).filter((each) => endpointFor(each, all) === endpoint);
  const values = [...own, undefined].map((each) => valuesFor(each, endpoint));
  return {
    databases: [...new Set(values.map(({ database }) => database))],
    users: [...new Set(values.map(({ user }) => user))],
    password: endpoint.password,
  };
}

export function endpointFor<T extends Pick<Endpoint, "kind">>({ kind }: Connection, all: readonly T[]): T | undefined {
  return all.find((each) => (kind === "sql" ? each.kind !== "redis" : each.kind === kind));
}

function valuesFor(connection: Connection | undefined, { kind, port, password }: Endpoint): Record<Part, string> {
  const { user = USUAL_USERS[kind], database } = connection ?? {};
  const address = { host: LOOPBACK, port: `${port}` };
  if (kind === "redis") return { ...address, user: "", password: "", database: database ?? "0" };
  return { ...address, user: user.slice(0, LONGEST_USER), password, database: database ?? USUAL_DATABASE };
}

function rank({ name, database }: Connection): number {
  return name === "DATABASE_URL" ? 0 : database === undefined ? 2 : 1;
}
