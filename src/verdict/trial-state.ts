import { CELLS, type Cell, type CellTrees, mapCells } from "../core/cells.ts";
import type { ChangeFacts } from "../core/change-facts.ts";
import type { Contest } from "../core/contest.ts";
import { type DifferenceKind, type Finding, isFailing, type Observation, type TestState } from "../core/evidence.ts";
import type { MetricSpec } from "../core/result.ts";
import type { RunScope } from "../core/run-scope.ts";
import { isWholeUnit, type TestId, WHOLE_COMMAND } from "../core/test-id.ts";
import { unitsConcerned } from "../runners/units.ts";
import { CONFIRMED_E } from "../stats/e-value.ts";
import { cellsToRepeat } from "./certain.ts";
import { addFinding, type Standing, standingOf, type Tallies } from "./tallies.ts";
import { failuresIn, stateIn, summaryOf } from "./test-states.ts";

/**
 * `first` pairs look for differences, `rerun` pairs question a shared failure, `confirm` pairs test a difference, a
 * `repeat` pair reruns a failure that is no matter of chance, a
 * `widen` pair looks again at everything when a narrowed run disagrees, and `measure` pairs compare a metric.
 */
export type Purpose = "first" | "rerun" | "repeat" | "confirm" | "widen" | "measure";

/** One run of each of some cells, under one seed. */
export interface Pair {
  purpose: Purpose;
  /** By tree, since cells that hold the same tree share a run. */
  runs: ReadonlyMap<string, Observation>;
  /** The trees that ran in random order. Only those can be scored against each other. */
  shuffled: ReadonlySet<string>;
}

/** Some cells to run, one for each tree. */
export interface Runs {
  cells: Cell[];
  scope: RunScope | undefined;
  /** For the cells that are narrowed where the others are not. */
  scopeByCell?: Partial<Record<Cell, RunScope>>;
}

/** What is known of a trial before anything runs. */
export interface TrialFacts extends ChangeFacts {
  cells: CellTrees;
  testFiles: readonly string[];
  isKnownFailing?(test: TestId): boolean;
  /** A failure that the baseline has too is reported and not judged. */
  ignoreExisting?: boolean;
  /** How many candidates are being chosen among. */
  rivals?: number;
  metric?: MetricSpec | null;
  contest?: Contest;
  underFaults?: boolean;
  /** A passing run of old/old from an earlier trial. */
  knownBaseline?: Observation;
}

/** All that a trial knows so far. The planner and the judge read it and nothing else. */
export interface TrialState extends TrialFacts {
  pairs: Pair[];
  tallies: Tallies;
  varyingNames: VaryingNames;
}

/** By unit: the names seen to stay the same, and the start and end that each varying name keeps. */
export type VaryingNames = Map<string, { steady: Set<string>; patterns: Map<string, [start: string, end: string]> }>;

export function initialState(terms: TrialFacts, earlier: readonly Finding[]): TrialState {
  const tallies: Tallies = new Map();
  for (const finding of earlier) addFinding(tallies, finding, "earlier");
  return { ...terms, pairs: [], tallies, varyingNames: new Map() };
}

export function runsOf({ cells, pairs }: TrialState, cell: Cell): Observation[] {
  return pairs.flatMap(({ runs }) => runs.get(cells[cell]) ?? []);
}

/** A failure does not count as a whole run's where the steps before the tests were left out. */
export function wholeRunsOf(trial: TrialState, cell: Cell): Observation[] {
  return runsOf(trial, cell).filter(({ scope, isResumed, succeeded }) => !scope && (succeeded || !isResumed));
}

/** Passing alone is not enough: a test may fail only among the others. */
export function passedInWholeRun(trial: TrialState, cell: Cell, test: TestId): boolean {
  return wholeRunsOf(trial, cell).some((run) => stateIn(run, test) === "pass");
}

/** The tests that failed on new/new in some whole run. */
export function failedOnCandidate(trial: TrialState): TestId[] {
  return [...new Set(wholeRunsOf(trial, "new/new").flatMap(failuresIn))];
}

/** The baseline's own version of the test fails in each of the baseline's whole runs. */
export function failsAlready(trial: TrialState, test: TestId): boolean {
  const isRed = (run: Observation): boolean =>
    isFailing(test === WHOLE_COMMAND ? stateIn(run, test) : run.tests.get(test));
  const runs = wholeRunsOf(trial, "old/old");
  const findsNoTest = test === WHOLE_COMMAND && viewOf(trial).runs["new/new"]?.startFailure === "no-tests";
  return runs.length > 0 && runs.every(isRed) && !findsNoTest;
}

export function nothingPasses(trial: TrialState): boolean {
  const passes = ({ succeeded, scope, tests }: Observation): boolean =>
    (succeeded && !scope) ||
    [...tests].some(([test, state]) => state === "pass" && (test.kind === "test" || test.kind === "doctest"));
  return !CELLS.some((cell) => runsOf(trial, cell).some(passes));
}

/** Changed files that were taken for source, but in which the runner has found tests. */
export function uncrossedTests(trial: TrialState): string[] {
  const runs = [...wholeRunsOf(trial, "old/old"), ...wholeRunsOf(trial, "new/new")];
  const files = trial.plainSource?.filter((path) => runs.some((run) => summaryOf(run).units.has(path))) ?? [];
  // A source file that only fails to load, as under --doctest-modules, holds none.
  return files.filter((path) =>
    runs.some(({ tests }) =>
      [...tests].some(([test, state]) => test.unit === path && (state === "pass" || !isWholeUnit(test))),
    ),
  );
}

/** The unsplit files whose tests the command may have run. A runner that names no unit may have run any. */
export function unsplitTests(trial: TrialState): string[] {
  const runs = [...wholeRunsOf(trial, "old/old"), ...wholeRunsOf(trial, "new/new")];
  const units = new Set(runs.flatMap((run) => [...summaryOf(run).units]).filter(Boolean));
  return [...(trial.unsplitFiles ?? [])].filter((path) => units.size === 0 || unitsConcerned(path, units));
}

/** The four cells side by side. */
export interface View {
  runs: Record<Cell, Observation | undefined>;
  state(cell: Cell, test: TestId): TestState | undefined;
}

/** Each cell's latest run that may select. A narrowed crossed cell is, in all other files, like its source's own. */
export function viewOf({ cells, pairs }: TrialState): View {
  const selects = ({ purpose }: Pair, run: Observation | undefined): boolean =>
    run !== undefined &&
    (purpose === "first" || (run.scope === undefined && (purpose === "widen" || purpose === "rerun")));
  const runs = mapCells((cell) =>
    pairs.findLast((pair) => selects(pair, pair.runs.get(cells[cell])))?.runs.get(cells[cell]),
  );
  const state = (cell: Cell, test: TestId): TestState | undefined => {
    const run = runs[cell];
    const own = stateIn(run, test);
    return own === undefined && run?.scope ? stateIn(runs[cell === "old/new" ? "old/old" : "new/new"], test) : own;
  };
  return { runs, state };
}

export function standings(trial: TrialState): Record<DifferenceKind, Standing> {
  // Breaking an old test is a regression only while the candidate's own version of it does not pass either.
  const tallies = [...trial.tallies.values()].filter(
    ({ kind, failsOn, test }) =>
      kind !== "broken" || failsOn === "new/new" || !passedInWholeRun(trial, "new/new", test),
  );
  const of = (kind: DifferenceKind): Standing => {
    const own = tallies.filter((tally) => tally.kind === kind);
    const certain = new Set(own.filter((tally) => cellsToRepeat(tally, (cell) => runsOf(trial, cell))?.length === 0));
    const byChance = standingOf(
      own.filter((tally) => !certain.has(tally)),
      barOf(trial),
    );
    return certain.size === 0
      ? byChance
      : { ...byChance, e: Number.POSITIVE_INFINITY, confirmed: [...byChance.confirmed, ...certain] };
  };
  return { broken: of("broken"), edited: of("edited"), fixed: of("fixed"), better: of("better"), worse: of("worse") };
}

/** Among k candidates, one is k times as likely to get lucky. */
export function barOf({ rivals = 1 }: TrialState): number {
  return CONFIRMED_E * rivals;
}
