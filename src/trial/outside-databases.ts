import { join } from "node:path";
import { parseEnv } from "node:util";
import type { ServiceSetting } from "../core/chaos.ts";
import { DojoError } from "../core/errors.ts";
import { folderOf } from "../core/paths.ts";
import { filesOf } from "../git/reader.ts";
import { tryGit } from "../git/run.ts";
import { parseAddress } from "../services/addresses.ts";
import { type Connection, connectionsIn } from "../services/connections.ts";
import { fixedAlembicUrl, isMigration, toolDatabases } from "../services/migrations.ts";
import { builtInKinds } from "../services/run-variables.ts";
import { outsideSqliteFiles } from "../services/sqlite.ts";
import { type EnvFiles, isExample, usedByTests, variablesAt } from "../services/variable-sources.ts";
import { commandLine } from "../shell/quote.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { TrialSpec } from "./spec.ts";

/** A database on a server, which runs outside the sandbox can reach. */
interface Outside {
  kind: Connection["kind"];
  /** What names it. */
  source: string;
  /** A service of its kind would take its place. */
  isReplaceable: boolean;
}

/** A default, as in `${DATABASE_URL:-postgres://...}`, gives way to the variable. */
const LITERAL_URL = /(?<!:[-=]["']?|[\w+:])[a-z][\w+:]*:\/\/[^\s"']+/g;
const ASSIGNMENT = /\b[A-Z][A-Z0-9_]*=(?:"[^"$]*"|'[^']*'|[^\s"'$;&|]*)(?=[\s;&|]|$)/g;
/** Words that a project holds somewhere if it talks to such a server. */
const DRIVERS = {
  postgres: 'postgres|psycopg|asyncpg|psql|"pg"|pgx|lib/pq',
  mysql: "mysql|mariadb|trilogy",
  redis: "redis",
  other: "mongo|mssql|sqlserver|oracle|cockroach|clickhouse|ecto_sql|prisma",
};

/** Stops a trial whose runs would migrate a database outside the reality, or would pass by their services to reach one. */
export async function requireOwnDatabases(
  checkout: Checkout,
  spec: TrialSpec,
  services: readonly ServiceSetting[],
  envFiles: EnvFiles,
): Promise<void> {
  const { inputs, diff, resolved, settings, uncommitted } = spec;
  const files = filesOf(checkout.reader, inputs.candidate.tree);
  const lines = [commandLine(settings.setup ?? ""), ...resolved.lines].join("\n");
  const kinds = builtInKinds(services);
  const written = [...lines.matchAll(LITERAL_URL)].flatMap(([url]): Outside[] => {
    const address = url.includes("$") ? undefined : parseAddress(url);
    return address ? [{ kind: address.kind, source: "the command or `setup`", isReplaceable: false }] : [];
  });
  const bypass = written.find(({ kind }) => kinds.some((each) => each === kind));
  if (bypass)
    throw new DojoError(
      "outside_database",
      `The command or \`setup\` holds the address of a ${bypass.kind} server, so runs would use that one and not their own.`,
      "Move that address to a `.env` file, or use it only where the variable is not set.",
    );
  // The project has said that its tests bring their own databases.
  if (settings.services?.length === 0 && !uncommitted.includes("services")) return;

  const exported = [...services, ...(inputs.chaos?.services ?? [])].flatMap(({ exports }) => Object.keys(exports));
  const assigned = parseEnv((lines.match(ASSIGNMENT) ?? []).join("\n"));
  const loaded = new Map([...usedByTests(envFiles)].filter(([path]) => !isExample(path)));
  const isReplaced = ({ kind, isReplaceable }: Outside): boolean =>
    kind === "redis" || (isReplaceable && kinds.some((each) => each === kind || (kind === "sql" && each !== "redis")));
  const migrations = new Map<string, string>();
  for (const { path } of diff.files) if (await isMigration(path, files)) migrations.set(folderOf(path), path);
  for (const [folder, migration] of migrations) {
    const variables = {
      ...variablesAt(loaded, folder),
      ...variablesAt(loaded, inputs.folder),
      ...process.env,
      ...assigned,
    };
    const named = connectionsIn(variables)
      .filter(({ name }) => !exported.includes(name))
      .map(({ kind, name }): Outside => ({ kind, source: name, isReplaceable: !(name in assigned) }));
    const inSettings = (await toolDatabases(migration, files, lines))
      // Its variables lead to SQLite, or to a declared service.
      .filter(
        ({ readsVariables }) =>
          !(readsVariables && (/^(?:sqlite|file:)/.test(variables.DATABASE_URL ?? "") || exported.length > 0)),
      )
      .map(({ kind, path: source, readsVariables }): Outside => ({ kind, source, isReplaceable: readsVariables }));
    const outside =
      (await findAsync(named, async (each) => !isReplaced(each) && (await mayUse(checkout, spec, each)))) ??
      [...written, ...inSettings].find((each) => !isReplaced(each));
    if (outside) throw refusal(migration, outside);
    // Only a file that a variable names is copied.
    const { root } = checkout.repository;
    const fixed = { ...assigned, ...(await fixedAlembicUrl(migration, files)) };
    const [file] = outsideSqliteFiles(fixed, join(root, inputs.folder), [root]);
    if (file)
      throw new DojoError(
        "outside_database",
        `The patch changes the migration ${migration}, and the command or alembic.ini names ${file.path}. Nothing was run, since runs would migrate that file.`,
        "Name it in a variable or a `.env` file, and each run gets a copy.",
      );
  }
}

/** A variable in the user's shell may be for another project. */
async function mayUse({ objectStore }: Checkout, { inputs }: TrialSpec, { kind, source }: Outside): Promise<boolean> {
  const words = [source, ...(kind === "sql" ? [DRIVERS.postgres, DRIVERS.mysql] : [DRIVERS[kind]])].join("|");
  const search = ["grep", "-qiIE", words, inputs.candidate.tree, "--", ":!*.md", ":!*lock*"];
  return (await tryGit(search, objectStore.options())).exitCode !== 1;
}

function refusal(migration: string, { kind, source, isReplaceable }: Outside): DojoError {
  const setting =
    kind === "other"
      ? "declare a server in the `services` setting"
      : `set \`services = ["${kind === "sql" ? "postgres" : kind}"]\`${kind === "sql" ? ' (or "mysql")' : ""} in .hardknock/config.toml`;
  return new DojoError(
    "outside_database",
    `The patch changes the migration ${migration}, and ${source} names a database outside the reality. Nothing was run, since runs would migrate that database.`,
    `To give each run a server of its own, ${setting}${isReplaceable ? "" : ", and take the address from DATABASE_URL"}. If the tests never use that database, commit \`services = []\`.`,
  );
}

async function findAsync<T>(items: readonly T[], holds: (item: T) => Promise<boolean>): Promise<T | undefined> {
  for (const item of items) if (await holds(item)) return item;
  return undefined;
}
