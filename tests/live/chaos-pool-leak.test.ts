import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withRunners } from "../support/live.ts";
import { makeRepo, PROJECT } from "../support/repo.ts";

const PROVEN = {
  verdict: "improved",
  lesson: { status: "proven", chaos: ["client-abort"] },
  storm: {
    control: { verdict: "unchanged" },
    probes: [
      {
        said: {
          old: expect.stringContaining("pool exhausted, 5 leaked"),
          new: "GET /health: 200 0 leaked connections",
        },
      },
    ],
  },
};

test("the demo needs no server to expose the leak and prove its fix", () => {
  const repo = makeRepo({});
  const result = repo.ask(["demo", "chaos"], { env: { TMPDIR: repo.outside } });
  expect(result).toMatchObject({ ...PROVEN, plain: { verdict: "unchanged" } });
  expect(result.exit).toBe(0);
});

test("the same drafts get the same verdict against PostgreSQL", () => {
  const { ORDERS_DATABASE_URL } = process.env;
  if (!ORDERS_DATABASE_URL)
    throw new Error(
      "Set ORDERS_DATABASE_URL to a PostgreSQL server for tests, as .ci/run does: postgres://USER@127.0.0.1:PORT/postgres",
    );
  const repo = withRunners(makeRepo(null));
  const lay = (draft) => cpSync(join(PROJECT, "fixtures/pool-leak", draft), repo.root, { recursive: true });
  lay("first-draft");
  repo.commit();
  lay("second-draft");
  repo.env.ORDERS_DATABASE_URL = ORDERS_DATABASE_URL;
  // The proxy's count shows that the service really went to the server.
  const result = repo.trial(undefined, [
    "--chaos",
    "client-abort",
    "--chaos",
    "tcp-latency:env=ORDERS_DATABASE_URL,delay=0ms",
    "--lesson",
    "Release in finally",
  ]);
  expect(result).toMatchObject({ ...PROVEN, lesson: { status: "proven" } });
  expect(result.storm.faults[1].fired.old).toBeGreaterThanOrEqual(5 * result.pairs);
});
