import { resolve } from "node:path";
import { realPathOf } from "../core/files.ts";
import { textsOf } from "../shell/arg.ts";
import type { SimpleCommand } from "../shell/command.ts";
import type { Place } from "./place.ts";
import { ask, type Ruling, shown } from "./ruling.ts";
import { isUnder } from "./target.ts";

/** Each family of clients, and how to find what destroys data in a text that it is given. */
const CLIENTS: [names: string, find: (text: string) => string | undefined][] = [
  ["psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd sqlplus cqlsh cockroach snowsql bq usql", destructiveSql],
  ["clickhouse clickhouse-client turso wrangler", destructiveSql],
  ["redis-cli valkey-cli keydb-cli", (text) => /^[ \t]*flush(?:all|db)(?!\S)/im.exec(text)?.[0]],
  [
    "mongo mongosh",
    (text) => /\b(?:dropDatabase\(\)|drop\(\)|(?:deleteMany|remove)\( ?(?:\{ ?\})? ?\))/.exec(text)?.[0],
  ],
];

export function judgeDatabase(command: SimpleCommand, place: Place): Ruling | undefined {
  const { name, args, input } = command;
  const find = CLIENTS.find(([names]) => names.split(" ").includes(name))?.[1];
  if (!find || isScratchDatabase(command, place)) return undefined;
  const texts = [...textsOf(args).map((text) => text.replace(/^(?:--[\w-]+=|-[ceQq])/, "")), input ?? ""];
  const statement = texts.map(find).find((found) => found !== undefined);
  return statement === undefined ? undefined : ask("rollback.database", `${shown(statement)} would destroy data.`);
}

function destructiveSql(text: string): string | undefined {
  const code = text.replace(/'[^']*'|--[^\n]*|\/\*.*?(?:\*\/|$)|^[\\.].*?$/gms, " ");
  return code
    .split(";")
    .map((statement) => statement.replace(/\s+/g, " ").trim())
    .find(
      (statement) =>
        /^(?:drop (?:table|database|schema|keyspace|owned)|truncate) /i.test(statement) ||
        /^alter table .* drop (?:column|partition) /i.test(statement) ||
        (/^(?:delete from|update \S+ set) /i.test(statement) && !/\bwhere\b(?! (?:true|1 ?= ?1)$)/i.test(statement)),
    );
}

/** A database in memory, or in a temp folder and no checkout. */
function isScratchDatabase({ name, args, folder, remote }: SimpleCommand, place: Place): boolean {
  if (name !== "sqlite3" && name !== "duckdb") return false;
  const file = args.find(({ text }) => !text.startsWith("-"));
  if (!file || file.text === ":memory:") return true;
  if (remote || folder === undefined || file.unknown) return false;
  const path = realPathOf(resolve(folder, file.text));
  return place.tempFolders.some((temp) => isUnder(path, temp)) && !isUnder(path, place.home) && !place.checkout(path);
}
