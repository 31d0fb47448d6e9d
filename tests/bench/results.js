// Times reading and comparing the results of 100,000 tests on each side, one of which is fixed.
import { join } from "node:path";
import { importSource, median, scratch, write } from "./measure.js";

const TESTS = 100_000;
const ROUNDS = 5;

const dojo = await importSource(
  ...["runners/records", "process/redact", "trial/run-pairs"],
  ...["verdict/trial-state", "verdict/judge", "verdict/grid"],
);

const recordOf = (side, n) => ({
  key: n,
  file: `/reality/test/file${n % 1000}.test.js`,
  name: `suite ${n % 50} > does the right thing ${n}`,
  state: side === "old" && n === 0 ? "fail" : "pass",
});
for (const side of ["old", "new"]) {
  const records = Array.from({ length: TESTS }, (_, n) => recordOf(side, n));
  const lines = (chosen) => chosen.map((record) => `${JSON.stringify(record)}\n`).join("");
  write(scratch, `${side}/whole/1.jsonl`, lines(records));
  write(scratch, `${side}/narrow/1.jsonl`, lines(records.filter(({ key }) => key % 1000 === 0)));
}

const redact = dojo.redactor(["a-secret-value"]);
const run = async ({ cell, scope }) => {
  const records = dojo.readRecords(join(scratch, cell.slice(0, 3), scope ? "narrow" : "whole"));
  const { tests } = dojo.identify(records, (text) => text.replaceAll("/reality/", ""), redact.quickly);
  return { succeeded: cell.startsWith("new"), tests, scope, durationMs: 1, timedOut: false };
};

const samples = [];
for (let round = 0; round < ROUNDS; round++) {
  const startedAt = performance.now();
  const state = dojo.initialState(
    { cells: { "old/old": "a", "old/new": "a", "new/old": "b", "new/new": "b" }, testFiles: [] },
    [],
  );
  await dojo.runPairs([{ state, run }], {
    seed: 1,
    firstPair: 0,
    repeat: 1,
    timeoutMs: 1000,
    outOfBudget: () => false,
  });
  const { verdict } = dojo.judge(state);
  if (verdict !== "improved" || dojo.gridOf(state)["new/new"].tests.pass !== TESTS)
    throw new Error(`Unexpected: ${verdict}`);
  samples.push(performance.now() - startedAt);
}
console.log(
  `${TESTS} tests a side, read, compared and judged: ${median(samples).toFixed(0)} ms (first run ${samples[0].toFixed(0)} ms)`,
);
