import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { realPathOf } from "../core/files.ts";
import { isWithin } from "../core/paths.ts";
import type { Variables } from "../process/secrets.ts";

/** A variable that names a SQLite file. */
export interface SqliteFile {
  name: string;
  path: string;
  /** The variable's value, but for another file. */
  at(path: string): string;
}

const SQLITE_URL =
  /^(?<scheme>(?:jdbc:)?sqlite[\w+]*:(?:\/*file:)?|file:|)(?<slashes>\/*)(?<path>[^/?][^?]*)(?<query>\?.*)?$/i;
const DATABASE_NAME = /(?:^|_)(?:DB|DATABASE|SQLITE3?)(?:_|$)/;
const DATABASE_FILE = /\.(?:db3?|sqlite3?)$/;

/** The SQLite files that variables name, apart from those in `inside`. A relative path starts at `cwd`. */
export function outsideSqliteFiles(variables: Variables, cwd: string, inside: readonly string[]): SqliteFile[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const { scheme = "", slashes = "", path = "", query = "" } = SQLITE_URL.exec(value)?.groups ?? {};
    const isSqlite = /sqlite/i.test(scheme) || (DATABASE_NAME.test(name) && DATABASE_FILE.test(path));
    if (!isSqlite || /:memory:|mode=memory|\$/.test(value) || path.includes("://")) return [];
    const [relative, absolute] = [resolve(cwd, path.replace(/^~(?=\/)/, homedir())), join("/", path)];
    // SQLAlchemy reads sqlite:///a/b.db as relative, and others as absolute. Four slashes mean the same to all.
    const isDoubtful = slashes.length === 3 && /^sqlite[\w+]*:$/i.test(scheme);
    const isAbsolute = isDoubtful
      ? !/^\.|^[^/]*$/.test(path) && existsSync(dirname(absolute)) && !existsSync(dirname(relative))
      : slashes.length !== 0 && slashes.length !== 2;
    const file = realPathOf(isAbsolute ? absolute : relative);
    if (inside.some((folder) => isWithin(file, folder)) || !existsSync(dirname(file))) return [];
    const start = scheme + (isDoubtful ? "///" : slashes.length === 2 ? "//" : slashes.slice(1));
    return [{ name, path: file, at: (other: string) => start + other + query }];
  });
}
