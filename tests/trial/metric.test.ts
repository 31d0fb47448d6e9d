import { expect, test } from "vitest";
import { makeRepo, TEST } from "../support/repo.ts";

const leaking = (before, after) =>
  makeRepo({ leaks: `${before}\n`, "test.sh": 'echo "open: 7, leaked: $(head -n 1 leaks)"\n' }).write({
    leaks: `${after}\n\n`,
  });

test.each([
  ["improved", "better", 5, 0, []],
  ["regressed", "worse", 0, 5, []],
  ["improved", "better", 0, 5, ["--higher-is-better"]],
  ["unchanged", "same", 5, 5, []],
  ["unchanged", "same", 100, 95, ["--min-effect", "10%"]],
  ["improved", "better", "1,200", 95, ["--min-effect", "1000"]],
])("%s (%s) when a reported number goes from %s to %s with %j", (verdict, outcome, before, after, flags) => {
  const result = leaking(before, after).trial(TEST, ["--metric", "leaked", ...flags]);
  expect(result).toMatchObject({ verdict, pairs: 6, metric: { outcome, candidate: { median: after, runs: 6 } } });
});

test("wall time is compared by medians and quartiles", () => {
  const repo = makeRepo({ pause: "0.5\n" }).write({ pause: "0\n" });
  const { stdout } = repo.dojo(["trial", "--metric", "time", "--", 'sleep "$(cat pause)"']);
  expect(stdout).toMatch(
    /^improved {2}time is better[\s\S]*metric {2}time .+ \(.+ to .+\) -> .+; medians and quartiles of \d+ runs, least effect 5%/,
  );
});

test("editing the measurement is no gain, and a broken test outranks one", () => {
  const repo = leaking(5, 5).write({ "test.sh": "echo leaked: 0\n" });
  expect(repo.trial(TEST, ["--metric", "leaked"]).verdict).toBe("unchanged");
  const edited = makeRepo({ "benchmarks/run.sh": "echo cost=5\n" }).write({
    "benchmarks/run.sh": "echo cost=1\n",
    "notes.txt": "",
  });
  expect(edited.trial("sh benchmarks/run.sh", ["--metric", "cost"]).verdict).toBe("unchanged");
  expect(leaking(5, 0).trial(`${TEST}; grep -q 5 leaks`, ["--metric", "leaked"]).verdict).toBe("regressed");
});

test("a metric that is never printed is an error, and one that a side stops printing is inconclusive", () => {
  expect(leaking(5, 0).trial(TEST, ["--metric", "other"])).toMatchObject({ status: 2, error: { code: "no_metric" } });
  expect(leaking(5, "none").trial(TEST, ["--metric", "leaked"]).verdict).toBe("inconclusive");
});
