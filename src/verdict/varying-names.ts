import { type Cell, SIDES } from "../core/cells.ts";
import type { Observation, TestState } from "../core/evidence.ts";
import { scopeOfTests } from "../core/run-scope.ts";
import { isWholeUnit, type TestId, testId } from "../core/test-id.ts";
import { type Runs, runsOf, type TrialState, type VaryingNames, viewOf } from "./trial-state.ts";

// A name may hold a random value or the time. Two runs of one tree show which names do, and which part of them varies.

const VARYING_PART = "…";
/** A UUID, a time or a path is one word, so that a chance likeness within it is not taken for a fixed part. */
const WORDS = /[\p{L}\p{N}_.:+/=-]+|./gsu;

/** Gives the varying tests of every run so far their lasting names. Returns the ids that this has put out of use. */
export function renameVaryingTests(trial: TrialState): Set<TestId> {
  for (const [tree, { reported: latest, ...run }] of trial.pairs.at(-1)?.runs ?? []) {
    const earlier = trial.pairs.slice(0, -1).flatMap(({ runs }) => runs.get(tree) ?? []);
    for (const other of new Set([earlier[0], earlier.at(-1)]))
      if (other) learn(trial.varyingNames, reportedBy(other), latest?.tests ?? run.tests);
  }
  const retired = new Set<TestId>();
  if (trial.varyingNames.size === 0) return retired;
  for (const pair of trial.pairs)
    pair.runs = new Map([...pair.runs].map(([tree, run]) => [tree, renamed(run, trial.varyingNames, retired)]));
  return retired;
}

/** A second run of the old source, where under the same tests each source ran a test that the other did not. */
export function runsToCompareNames(trial: TrialState): Runs | undefined {
  const { runs, state } = viewOf(trial);
  const lacking = (cell: Cell, other: Cell): TestId[] =>
    [...(runs[cell]?.tests.keys() ?? [])].filter(
      (test) => !runs[other]?.tests.has(test) && !isWholeUnit(test) && state(other, test) === "not-run",
    );
  for (const side of trial.contest ? [] : SIDES) {
    const [old, now] = [`old/${side}`, `new/${side}`] as const;
    const gone = runsOf(trial, old).length === 1 ? lacking(old, now) : [];
    if (gone.length === 0) continue;
    // A narrowed new/old has left its other units to new/new.
    const units = new Set([...lacking(now, old), ...lacking("new/new", old)].map(({ unit }) => unit));
    const replaced = gone.filter(({ unit }) => units.has(unit));
    if (replaced.length > 0) return { cells: [old], scope: scopeOfTests(replaced) };
  }
  return undefined;
}

function reportedBy(run: Observation): Observation["tests"] {
  return run.reported?.tests ?? run.tests;
}

function learn(known: VaryingNames, earlier: Observation["tests"], later: Observation["tests"]): void {
  const onlyIn = (own: Observation["tests"], other: Observation["tests"]): Map<string, string[]> => {
    const names = new Map<string, string[]>();
    for (const test of own.keys()) {
      if (other.has(test) || (test.kind !== "test" && test.kind !== "doctest")) continue;
      names.set(test.unit, names.get(test.unit) ?? []);
      names.get(test.unit)?.push(test.name);
    }
    return names;
  };
  const fresh = onlyIn(later, earlier);
  if (fresh.size === 0) return;
  for (const [unit, before] of onlyIn(earlier, later)) {
    const now = fresh.get(unit);
    // Otherwise one run was cut short.
    if (now?.length !== before.length) continue;
    const { patterns, steady } = known.get(unit) ?? { patterns: new Map(), steady: new Set<string>() };
    known.set(unit, { patterns, steady });
    for (const test of later.keys()) if (test.unit === unit && earlier.has(test)) steady.add(test.name);
    for (const name of [...before, ...now]) steady.delete(name);
    // The order of tests may be random too, and sorting brings like names together.
    now.sort();
    for (const [at, name] of before.sort().entries()) {
      const [start, end] = commonEnds(name, now[at] ?? "");
      patterns.set(start + VARYING_PART + end, [start, end]);
    }
  }
}

function commonEnds(one: string, other: string): [start: string, end: string] {
  const [a, b] = [one.match(WORDS) ?? [], other.match(WORDS) ?? []];
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [a.slice(0, head).join(""), a.slice(a.length - tail).join("")];
}

function renamed(run: Observation, known: VaryingNames, retired: Set<TestId>): Observation {
  const tests = new Map<TestId, TestState>();
  const ids = new Map<TestId, TestId>();
  const occurrences = new Map<TestId, number>();
  for (const [test, state] of reportedBy(run)) {
    const name = lastingName(test, known);
    let id = test;
    if (name !== undefined) {
      id = testId(test.kind, test.unit, name);
      occurrences.set(id, (occurrences.get(id) ?? 0) + 1);
      if (occurrences.get(id) !== 1) id = testId(test.kind, test.unit, `${name} #${occurrences.get(id)}`);
      ids.set(test, id);
    }
    const former = run.reported?.ids.get(test) ?? test;
    if (former !== id) retired.add(former);
    tests.set(id, state);
  }
  const missing = run.reported ? run.reported.missingImport : run.missingImport;
  const missingImport = missing && new Set([...missing].map((test) => ids.get(test) ?? test));
  return { ...run, tests, missingImport, reported: { tests: reportedBy(run), missingImport: missing, ids } };
}

/** The shortest pattern wins, since a longer one may hold a part that had not varied yet. */
function lastingName({ kind, unit, name }: TestId, known: VaryingNames): string | undefined {
  const names = known.get(unit);
  if (names === undefined || names.steady.has(name) || (kind !== "test" && kind !== "doctest")) return undefined;
  const fitting = [...names.patterns].filter(
    ([, [start, end]]) => name.length >= start.length + end.length && name.startsWith(start) && name.endsWith(end),
  );
  return fitting.map(([pattern]) => pattern).sort((a, b) => a.length - b.length)[0];
}
