import { cpSync, existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepo, PROJECT } from "../support/repo.ts";

// The two stories of docs/services.md, on FastAPI, asyncpg and Alembic.

const PYTHON = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "dojo-ci-web/bin");

function ordersApi() {
  if (!existsSync(PYTHON)) throw new Error(`${PYTHON} is missing. .ci/run installs it.`);
  const repo = makeRepo(null);
  const lay = (draft) => cpSync(join(PROJECT, "fixtures/orders-api", draft), repo.root, { recursive: true });
  repo.env.PATH = `${PYTHON}:${repo.env.PATH}`;
  lay("first-draft");
  repo.commit({ ".gitignore": ".env\n__pycache__/\n" });
  repo.write({ ".env": "DATABASE_URL=postgresql+asyncpg://orders:not-for-runs@localhost:1/orders\n" });
  return { repo, lay };
}

test("clients that hang up expose a leak of connections, and its fix is improved", () => {
  const { repo, lay } = ordersApi();
  lay("second-draft");
  const fixture = "client-abort:start=uvicorn app:app --port $PORT,path=/orders,requests=12";
  expect(repo.trial(undefined, ["--sandbox", "--chaos", fixture])).toMatchObject({
    verdict: "improved",
    sandbox: true,
    storm: {
      control: { verdict: "unchanged" },
      probes: [{ said: { old: expect.not.stringContaining("200"), new: expect.stringContaining("200 1 2 3") } }],
    },
  });
}, 240_000);

test("a lesson about migrations is proven, and arms its reflex", () => {
  const { repo } = ordersApi();
  const lesson = repo.ask([
    ...["lesson", "add", "The migrations have two branches, so upgrade all heads"],
    ...["--avoid", "alembic upgrade head", "--prefer", "alembic upgrade heads"],
    ...["--check", 'psql -c "select from reports"'],
  ]);
  expect(lesson).toMatchObject({ status: "proven" });
  expect(repo.dojo(["reflex", "list"]).stdout).toMatch(/(?<!un)armed/);
}, 240_000);
