import { expect, test } from "vitest";
import { BUGGY, makeRepo } from "../support/repo.ts";

test("several candidates share the baseline's runs, and are ranked by verdict and then by size", () => {
  const repo = makeRepo(BUGGY);
  const patches = { useless: "worse\n", wordy: "good\nand\nlong\n", short: "good\n" };
  for (const [name, text] of Object.entries(patches))
    repo.write({ "value.txt": text }).sh(`git diff > ../${name}; git checkout -q .`);
  const flags = Object.keys(patches).flatMap((name) => ["--candidate", `../${name}`]);
  const result = repo.trial('head -n 1 value.txt >> "$OUTSIDE/runs"; sh test.sh', [
    "--isolation",
    "portable",
    ...flags,
  ]);

  expect(result).toMatchObject({ status: 0, id: result.candidates[0].id, rivals: 3 });
  expect(result.candidates.map(({ candidate, verdict }) => `${candidate.label} ${verdict}`)).toEqual([
    "../short improved",
    "../wordy improved",
    "../useless failing",
  ]);
  // Choosing among three takes an e-value of 60, and so seven confirming pairs.
  expect(result.pairs).toBe(8);
  expect(Number(repo.sh('grep -c bad "$OUTSIDE/runs"'))).toBeLessThanOrEqual(9);
  repo.dojo(["apply", result.candidates[1].id]);
  expect(repo.read("value.txt")).toBe(patches.wordy);
});
