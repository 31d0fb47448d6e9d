import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { accountsFor, redirect } from "../../src/services/redirect.ts";
import { rewriteEnvFiles } from "../../src/services/rewrite-env-files.ts";
import { variablesForRun } from "../../src/services/run-variables.ts";
import { outsideSqliteFiles } from "../../src/services/sqlite.ts";
import { scratchFolder, writeFiles } from "../support/repo.ts";

const [POSTGRES, MYSQL, REDIS] = ["postgres", "mysql", "redis"].map((kind, at) => ({
  kind,
  port: at + 1,
  password: "pw",
}));
const ALL = [POSTGRES, MYSQL, REDIS];

test.each([
  ["postgresql+asyncpg://me:s3@cret@db.test/shop", "postgresql+asyncpg://me:pw@127.0.0.1:1/shop"],
  ["postgres://me:a/b?c@db.test/shop", "postgres://me:pw@127.0.0.1:1/shop"],
  [
    "postgres:///shop?host=/run/postgresql&schema=app&sslmode=require",
    "postgres://postgres:pw@127.0.0.1:1/shop?schema=app",
  ],
  ["postgis://$USER:$PW@$HOST/$NAME", "postgis://postgres:pw@127.0.0.1:1/dojo_test"],
  ['postgres://a:1,b:2/x";drop', "postgres://postgres:pw@127.0.0.1:1/dojo_test"],
  ["jdbc:postgresql://db/shop?password=x", "jdbc:postgresql://127.0.0.1:1/shop?user=postgres&password=pw"],
  ["host=db user=me dbname=shop", "host=127.0.0.1 port=1 user=me password=pw dbname=shop"],
  ["mysql2://root@localhost/shop?socket=/tmp/s&charset=utf8", "mysql2://root:pw@127.0.0.1:2/shop?charset=utf8"],
  ["me:x@tcp(db:3306)/shop?parseTime=true", "me:pw@tcp(127.0.0.1:2)/shop?parseTime=true"],
  ["rediss://:x@cache.test:6380/2?ssl_cert_reqs=none", "redis://127.0.0.1:3/2"],
  ["https://example.test/postgres", undefined],
  ["mongodb://db/shop", undefined],
])("%s becomes %s, whatever the variable's name", (value, expected) => {
  expect(redirect({ ANY: value, DOJO_REDIS_URL: value }, ALL)).toEqual({ ANY: expected });
  if (expected) expect(redirect({ ANY: expected }, ALL)).toEqual({ ANY: expected });
});

test.each([
  [
    { DB_HOST: "db", DB_NAME: "shop" },
    { DB_HOST: "127.0.0.1", DB_NAME: "shop", DB_PORT: "1", DB_PASSWORD: "pw" },
  ],
  [
    { DB_CONNECTION: "mysql", DB_PASS: "x" },
    { DB_HOST: "127.0.0.1", DB_PORT: "2", DB_PASS: "pw" },
  ],
  [{ POSTGRES_SERVER: "db" }, { POSTGRES_SERVER: "127.0.0.1", POSTGRES_PORT: "1", POSTGRES_PASSWORD: "pw" }],
  [
    { REDIS_HOST: "c", REDIS_PASSWORD: "x" },
    { REDIS_HOST: "127.0.0.1", REDIS_PORT: "3", REDIS_PASSWORD: "" },
  ],
  [
    { PGSERVICE: "live", PGHOSTADDR: "10.0.0.1" },
    { PGSERVICE: undefined, PGHOSTADDR: undefined },
  ],
  [{ DB_CONNECTION: "sqlite", DB_HOST: "db" }, {}],
  [{ MONGO_DB_HOST: "db", DB_NAME: "app.db", SMTP_HOST: "mail" }, {}],
])("the parts %j become %j", (variables, expected) => {
  expect(redirect(variables, ALL)).toStrictEqual(expected);
});

test("a server holds each database and user that a variable names", () => {
  const sources = [{ DATABASE_URL: "postgres://me@db/shop" }, { TEST_DATABASE_URL: "postgres://db/shop_test" }];
  expect(accountsFor(sources, POSTGRES, ALL)).toEqual({
    databases: ["shop", "shop_test", "dojo_test"],
    users: ["me", "postgres"],
    password: "pw",
  });
});

const url = (name) => ({ DATABASE_URL: `postgres://db/${name}` });
test.each([
  ["nothing", {}, {}, "postgresql://postgres:pw@127.0.0.1:1/dojo_test"],
  ["the environment first", url("env"), { ".env": url("dev") }, /\/env$/],
  [
    "the tests' file next",
    {},
    { ".env.test": url("test"), ".env": url("dev"), ".env.production": url("live") },
    /\/test$/,
  ],
  ["an example, with no .env", {}, { ".env.example": url("example") }, /\/example$/],
  ["one package's file", {}, { "api/.env": url("api") }, /\/api$/],
  ["SQLite, which the setting replaces", { DATABASE_URL: "sqlite://" }, {}, /^postgresql:/],
  ["packages that differ", {}, { "a/.env": url("a"), "b/.env": url("b") }, /^unset$/],
])("DATABASE_URL follows %s", (_, env, files, expected) => {
  expect(variablesForRun(env, new Map(Object.entries(files)), "", [POSTGRES]).DATABASE_URL ?? "unset").toMatch(
    expected,
  );
});

test("a .env file is rewritten line by line, and never through a link", () => {
  const [root, outside] = [scratchFolder(), scratchFolder()];
  const text = "# mine\r\nexport A='postgres://db/x' # live\r\nB=2\r\n";
  writeFiles(root, { ".env": text, ".env.example": text });
  writeFiles(outside, { ".env": text });
  symlinkSync(join(outside, ".env"), join(root, ".env.local"));
  symlinkSync(outside, join(root, "linked"));
  const rewrite = (isSandboxed) => rewriteEnvFiles(root, ["", "linked"], isSandboxed, (own) => redirect(own, ALL));
  expect([rewrite(true), rewrite(false), rewrite(false)]).toEqual([[".env"], [".env.local"], []]);
  expect(readFileSync(join(root, ".env"), "utf8")).toBe(
    "# mine\r\nexport A=postgres://postgres:pw@127.0.0.1:1/x\r\nB=2\r\n",
  );
  expect(readFileSync(join(outside, ".env"), "utf8")).toBe(text);
});

test.each([
  ["sqlite+aiosqlite:///TOP/dev.db", "sqlite+aiosqlite:////copy"],
  ["sqlite://TOP/dev.db?mode=rwc", "sqlite:////copy?mode=rwc"],
  ["sqlite3:TOP/dev.db", "sqlite3:/copy"],
  ["jdbc:sqlite:TOP/dev.db", "jdbc:sqlite:/copy"],
  ["file:../dev.db", "file:/copy"],
  ["file://TOP/dev.db", "file:///copy"],
  ["sqlite:///../dev.db", "sqlite:////copy"],
  ["TOP/dev.db", "/copy"],
  ["sqlite:///dev.db", undefined],
  ["sqlite:///TOP/app/dev.db", undefined],
  ["sqlite:///:memory:", undefined],
  ["sqlite://", undefined],
  ["postgres://db/dev.db", undefined],
])("the SQLite file %s is copied as %s", (value, expected) => {
  const top = scratchFolder();
  const root = join(top, "app");
  mkdirSync(root);
  const found = outsideSqliteFiles({ DATABASE_URL: value.replace("TOP", top) }, root, [root]);
  expect(found.map(({ path, at }) => [path, at("/copy")])).toEqual(expected ? [[join(top, "dev.db"), expected]] : []);
});
