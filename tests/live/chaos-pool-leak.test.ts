import { expect, test } from "vitest";
import { makeRepo } from "../support/repo.ts";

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
