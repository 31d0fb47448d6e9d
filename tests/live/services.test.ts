import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../src/services/network.ts";
import { BUGGY, hasMounts, makeRepo, PROJECT, writeFiles } from "../support/repo.ts";
import { say, shell, solveWith } from "../support/scripted-model.ts";

const ALL = 'services = ["postgres", "mysql", "redis"]\n';
const CLIENTS = `pg() { psql -XqtA "$DATABASE_URL" -c "$1"; }
my() { mariadb --no-defaults -N -h "$DB_HOST" -P "$DB_PORT" -u "$DB_USER" -p"$DB_PASSWORD" "$DB_NAME" -e "$1"; }
rd() { redis-cli -u "$REDIS_URL" "$@"; }
`;
/** Each run must see what `setup` stored, and nothing of an earlier run. */
const STORES = {
  ".gitignore": ".env\n",
  ".hardknock/config.toml": `${ALL}setup = "sh setup.sh"\ncommand = "sh test.sh"\n`,
  "setup.sh": `set -e; [ ! -f .env ] || . ./.env; ${CLIENTS}
    pg "create table t (n int); insert into t values (1)"; my "create table t (n int); insert into t values (1)"; rd set n 1`,
  "test.sh": `set -e; [ ! -f .env ] || . ./.env; ${CLIENTS}
    pg "insert into t values (1)"; my "insert into t values (1)"
    [ "$(pg "select count(*), current_user, current_database() from t")" = "2|shop|shop_test" ]
    [ "$(my "select count(*) from t") $(rd incr n)" = "2 2" ]
    [ "$(psql -XqtAc "select count(*) from t")" = 2 ]`,
  "note.txt": "one\n",
};

/** Stands for the user's own database, and counts who comes. */
async function ownServer() {
  const own = { visits: 0, port: 0 };
  const server = createServer((socket) => socket.destroy(void own.visits++));
  own.port = await listen(server);
  onTestFinished(() => void server.close());
  return own;
}

async function storesRepo(tier) {
  const own = await ownServer();
  const repo = makeRepo(STORES, { tier, name: "my shop" }).write({
    "note.txt": "two\n",
    ".env": `export DATABASE_URL=postgres://shop:hunter22@127.0.0.1:${own.port}/shop_test?sslmode=require
export REDIS_URL=redis://127.0.0.1:${own.port}/3
export DB_CONNECTION=mysql\nDB_HOST=127.0.0.1\nDB_PORT=${own.port}\nDB_USER=shop\nDB_PASSWORD=hunter22\nDB_NAME=shop\n`,
  });
  Object.assign(repo.env, {
    PGHOSTADDR: "127.0.0.1",
    PGPORT: `${own.port}`,
    XDG_CACHE_HOME: join(repo.outside, "a cache"),
  });
  repo.cache = join(repo.outside, "a cache/dojo");
  return { repo, own };
}

/** Makes `unshare` fail, as in a container that allows no namespaces. */
function withoutNamespaces(repo) {
  writeFiles(repo.outside, { "bin/unshare": "#!/bin/sh\nexit 1\n" });
  repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;
}

function dataFolders(repo) {
  return execFileSync("find", [repo.cache, "-mindepth", "3", "-maxdepth", "3", "-name", "services"], {
    encoding: "utf8",
  });
}

test.each([["portable", []], ...(hasMounts ? [["mounted", []]] : []), ["sandboxed", ["--sandbox"]]])(
  "each %s run has servers of its own, as setup left them, and none reaches the user's",
  async (tier, flags) => {
    const { repo, own } = await storesRepo(tier);
    const before = repo.state();
    const { done } = repo.start(undefined, [...flags, "--repeat", "2"]);
    const result = JSON.parse((await done).stdout);
    expect(result).toMatchObject({ verdict: "unchanged", grid: { "new/new": { passed: 2 } } });
    expect(Object.keys(result.candidate.environment.services.facts)).toEqual(["mysql", "postgres", "redis"]);
    expect([own.visits, dataFolders(repo)]).toEqual([0, ""]);
    expect(repo.state()).toEqual(before);
  },
);

test.each([
  ["with namespaces", () => undefined],
  ["without namespaces", withoutNamespaces],
])("%s, nothing of the servers outlives kill -9", async (_, arrange) => {
  const repo = makeRepo({ ".hardknock/config.toml": ALL, "a.txt": "" }, { tier: "portable" }).write({ "a.txt": "b" });
  arrange(repo);
  const mark = join(repo.outside, "started");
  const busy = "select count(*) from generate_series(1, 1e6) a, generate_series(1, 1e6) b";
  const { child, done } = repo.start(`psql -c '${busy}' & sleep 0.3; touch "$OUTSIDE/started"; wait`);
  await vi.waitFor(() => expect(existsSync(mark)).toBe(true), 60_000);
  const servers = processesIn(repo.cache);
  expect(servers.map(({ name }) => name)).toEqual(expect.arrayContaining(["postgres", "redis-server"]));
  // A segment that is marked for removal has the key 0.
  const segments = () =>
    readFileSync("/proc/sysvipc/shm", "utf8")
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .filter((row) => servers.some(({ pid }) => pid === row[4]));
  expect(servers.filter(({ pid }) => /\/dev\/shm\/Postgre/.test(readOr(`/proc/${pid}/maps`)))).toEqual([]);
  process.kill(child.pid, "SIGKILL");
  await done;
  await vi.waitFor(
    () => expect([processesIn(repo.cache), segments(), dataFolders(repo)]).toEqual([[], [], ""]),
    15_000,
  );
});

function readOr(path) {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}

/** Those whose working folder is in the cache, or was before it was removed. */
function processesIn(cache) {
  return readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/cwd`).startsWith(cache)
          ? [{ pid, name: readOr(`/proc/${pid}/comm`).trim() }]
          : [];
      } catch {
        return [];
      }
    });
}

test("a replay has the services of its trial, and the doctor starts them", () => {
  const repo = makeRepo({ "a.txt": "" }).write({ "a.txt": "b", ".hardknock/config.toml": 'services = ["redis"]\n' });
  expect(repo.json(["doctor"]).checks).toContainEqual({
    name: "services",
    status: "ok",
    detail: expect.stringMatching(/^redis \d/),
  });
  const { id, verdict } = repo.trial('test -n "$REDIS_URL" && test "$(redis-cli -u $REDIS_URL incr n)" = 1');
  repo.write({ ".hardknock/config.toml": null });
  expect([verdict, repo.json(["replay", id])]).toMatchObject([
    "unchanged",
    { verdict: "unchanged", replay: { drift: [] } },
  ]);
});

test("a step that fills the database runs again before each confirming run", () => {
  const repo = makeRepo({
    ".hardknock/config.toml": 'services = ["redis"]\n',
    "package.json": { scripts: { pretest: "sh seed.sh", test: "node --test" } },
    "seed.sh": 'redis-cli -u "$REDIS_URL" set n 1 >seeded.log',
    "step.txt": "1",
    "a.test.js": `require("node:test")("adds two", () => {
      const line = 'redis-cli -u "$REDIS_URL" incrby n $(cat step.txt)';
      require("node:assert").equal(require("node:child_process").execSync(line).toString(), "3\\n");
    });`,
  });
  expect(repo.write({ "step.txt": "2" }).trial()).toMatchObject({ verdict: "improved" });
});

test("a proposer's shell has the services, as setup left them", async () => {
  const settings = `services = ["redis"]\nsetup = 'redis-cli -u $REDIS_URL set n 1'\n`;
  const repo = makeRepo({ ...BUGGY, ".hardknock/config.toml": settings });
  const count = shell("redis-cli -u $REDIS_URL incr n");
  const { results } = await solveWith(repo, [count, count, say("No fix.")], ["--attempts", "1"]);
  expect(results.slice(0, 2).map(({ output }) => output.trim())).toEqual(["2", "3"]);
});

// Run by anyone else, every test here shows this.
test.runIf(process.getuid() === 0)("an ordinary user gets PostgreSQL too, in the sandbox as well", () => {
  const repo = makeRepo({ ".hardknock/config.toml": 'services = ["postgres"]\n' }).write({ "a.txt": "" });
  // Root's own folders may be closed to others.
  const copy = (path) => join(repo.outside, "dojo", path);
  for (const path of ["dist", "package.json", "node_modules/better-sqlite3"])
    cpSync(join(PROJECT, path), copy(path), { recursive: true });
  cpSync(process.execPath, copy("bin/node"));
  repo.sh('chown -R 65534:65534 "$OUTSIDE"');
  const options = {
    cwd: repo.root,
    env: { ...repo.env, PATH: "/usr/bin:/bin" },
    uid: 65534,
    gid: 65534,
    encoding: "utf8",
  };
  for (const flags of [[], ["--sandbox"]]) {
    const args = [copy("dist/dojo.js"), "trial", ...flags, "--", "psql -c 'create table t ()'"];
    const { stdout, stderr } = spawnSync(copy("bin/node"), args, options);
    expect(stdout, stderr).toMatch(/^unchanged/);
  }
});
