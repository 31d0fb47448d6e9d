import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { trialSettings } from "../../src/config/load.ts";
import { parseSettings } from "../../src/config/parse.ts";
import { findServer } from "../../src/services/built-in/find.ts";
import { makeRepo, scratchFolder, writeFiles } from "../support/repo.ts";

const SETTINGS = ".hardknock/config.toml";
const URL = "postgresql+asyncpg://me:hunter22@127.0.0.1:1/shop";
const STORE = `const file = process.env.DATA + "/count";
require("http").createServer((_, answer) => {
  require("fs").appendFileSync(file, "x");
  answer.end(require("fs").readFileSync(file));
}).listen(process.env.PORT, "127.0.0.1");`;
const ASK = "fetch(process.env.STORE_URL).then((r) => r.text()).then((t) => process.exit(+(t !== process.argv[2])))";
const declared = (start) => `services = [{ name = "store", start = "${start}" }]\n`;

test("a declared service starts for each run from what setup left", () => {
  const files = { [SETTINGS]: `${declared("node store.js")}setup = "node ask.js x"`, "store.js": STORE, "ask.js": ASK };
  const result = makeRepo(files).write({ "a.txt": "" }).trial("node ask.js xx", ["--repeat", "2"]);
  expect(result).toMatchObject({ verdict: "unchanged", grid: { "new/new": { passed: 2 } } });
  expect(result.candidate.environment.services.facts).toEqual({ store: expect.any(String) });
});

test("a service that does not start is an error, and no verdict on the patch", () => {
  const repo = makeRepo({ [SETTINGS]: declared("echo no licence; exit 1") }).write({ "a.txt": "" });
  expect(repo.trial("true").error).toMatchObject({
    code: "service_failed",
    message: expect.stringContaining("[store] no licence"),
  });
});

test("a SQLite file outside the checkout is copied for each run", () => {
  const repo = makeRepo({ ".gitignore": ".env\n" }).write({ "migrations/2.sql": "" });
  const file = join(repo.outside, "dev.db");
  writeFiles(repo.outside, { "dev.db": "a" });
  repo.write({ ".env": `DATABASE_URL=sqlite:///${file}\n` });
  const test = '. ./.env; file=$(echo $DATABASE_URL | cut -c11-); printf b >>$file; test "$(cat $file)" = ab';
  expect(repo.trial(test, ["--repeat", "2"]).verdict).toBe("unchanged");
  expect(readFileSync(file, "utf8")).toBe("a");
});

test.each([
  ["a variable names a server", { "db.py": "import asyncpg" }, "", 'set `services = ["postgres"]`'],
  [
    "the command names one that a service is to replace",
    { [SETTINGS]: 'services = ["postgres"]' },
    `DATABASE_URL=${URL} `,
    "Move that address",
  ],
  [
    "the command names a SQLite file outside",
    {},
    "DATABASE_URL=sqlite:////tmp/dojo-absent.db ",
    "Name it in a variable",
  ],
  ["the project never uses the variable", {}, "", undefined],
  ["the command chooses SQLite", { "db.py": "import asyncpg" }, "DATABASE_URL=sqlite:// ", undefined],
  ["the baseline says that there is none", { "db.py": "import asyncpg", [SETTINGS]: "services = []" }, "", undefined],
])("a changed migration, where %s", (_, files, prefix, hint) => {
  const repo = makeRepo(files).write({ "migrations/2.sql": "" });
  const { error } = repo.trial(`${prefix}touch "$OUTSIDE/ran"`, [], { env: { DATABASE_URL: URL } });
  expect(error).toEqual(
    hint && expect.objectContaining({ code: "outside_database", hint: expect.stringContaining(hint) }),
  );
  expect(existsSync(join(repo.outside, "ran"))).toBe(hint === undefined);
});

test("init proposes the setting for the variables that it sees", () => {
  const repo = makeRepo({ ".gitignore": ".env\n" }).write({ ".env": `DATABASE_URL=${URL}\n` });
  const { stdout } = repo.dojo(["init"], { env: { CELERY_BROKER_URL: "redis://127.0.0.1:1" } });
  expect(stdout).toContain("Found CELERY_BROKER_URL, DATABASE_URL. To give each run an empty server of its own");
  expect(repo.read(SETTINGS)).toContain('# services = ["postgres", "redis"]');
});

test("a patch can add a built-in service to the baseline's, and can neither drop one nor declare one", () => {
  const root = scratchFolder();
  writeFiles(root, { [SETTINGS]: 'services = ["redis", { name = "mine", start = "true" }]' });
  const { settings, overruled } = trialSettings(root, 'services = ["postgres"]');
  expect([settings.services.map(({ name }) => name), overruled]).toEqual([["postgres", "redis"], ["services"]]);
});

test.each([
  ['services = ["postgress"]', /cannot hold "postgress"/],
  ['services = "postgres"', /cannot be "postgres"/],
  ['services = ["redis", "redis"]', /cannot be this list/],
  ['[[services]]\nname = "queue"', /cannot hold this table/],
  ['[[services]]\nname = "queue"\nstrat = "x"', /there is no key "strat"/],
])("%s is refused", (text, message) => {
  expect(() => parseSettings(text)).toThrow(message);
});

test("a missing program's error names its package", async () => {
  vi.stubEnv("PATH", scratchFolder());
  const error = await findServer("mariadb", []).catch((each) => each);
  vi.unstubAllEnvs();
  expect(error).toMatchObject({ code: "service_failed", hint: expect.stringContaining("apt install mariadb-server") });
});
