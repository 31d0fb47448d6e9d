import { CELLS, type Cell } from "../core/cells.ts";
import type { Observation } from "../core/evidence.ts";
import { type RunScope, scopeOfTests, scopeOfUnits } from "../core/run-scope.ts";
import { COVERAGE_THRESHOLD } from "../core/steps.ts";
import type { TestId } from "../core/test-id.ts";
import { unitsConcerned } from "../runners/units.ts";
import { eValue } from "../stats/e-value.ts";
import { causeIn, cellsToRepeat } from "./certain.ts";
import { uncompiledTests } from "./differences.ts";
import { withBaselineCheck } from "./shared-state.ts";
import type { Tally } from "./tallies.ts";
import { stateIn, summaryOf } from "./test-states.ts";
import {
  barOf,
  failedOnCandidate,
  type Purpose,
  passedInWholeRun,
  type Runs,
  runsOf,
  standings,
  type TrialState,
  uncrossedTests,
  viewOf,
} from "./trial-state.ts";
import { runsToCompareNames } from "./varying-names.ts";

const MOST_CONFIRMING_PAIRS = 30;
const PAIRS_FOR_REGRESSIONS = 5;
const MOST_RERUNS = 3;
/** A `widen` pair may bring new failures to light. */
const MOST_REPEATS = 2;
const TIMEOUT_FACTOR = 5;
const SHORTEST_TIMEOUT_MS = 10_000;

export interface Limits {
  repeat: number;
  timeoutMs: number;
  outOfBudget: boolean;
}

export interface PlannedPair extends Runs {
  purpose: Purpose;
  timeoutMs: number;
  /** This pair and those like it that will follow, if each goes as the last did. */
  pairsExpected: number;
  /** The runs may start at the tests, with what the earlier steps made in an earlier run. */
  mayResume?: boolean;
}

/** The next pair to run, or undefined when the judge has all it will get. */
export function plan(trial: TrialState, limits: Limits): PlannedPair | undefined {
  const done = (purpose: Purpose): number => trial.pairs.filter((pair) => pair.purpose === purpose).length;
  const step = (purpose: Purpose, cells: readonly Cell[], pairsExpected: number, scope?: RunScope): PlannedPair => ({
    purpose,
    cells: oneForEachTree(trial, cells),
    scope,
    timeoutMs: purpose === "first" ? limits.timeoutMs : laterTimeoutMs(trial, limits.timeoutMs),
    pairsExpected,
  });
  if (trial.pairs.length > 0 && (limits.outOfBudget || nothingRuns(trial) || uncrossedTests(trial).length > 0))
    return undefined;
  if (done("first") < limits.repeat) {
    const reuses = trial.knownBaseline !== undefined && trial.pairs.length === 0;
    return step("first", reuses ? ["new/new"] : ["old/old", "new/new"], limits.repeat - done("first"));
  }

  const { broken, edited, fixed, better, worse } = standings(trial);
  const pending = [broken, edited, fixed]
    .flatMap(({ open }) => open)
    .map((tally) => ({ test: tally.test, cells: cellsToRepeat(tally, (cell) => runsOf(trial, cell)) ?? [] }))
    .filter(({ cells }) => cells.length > 0);
  if (pending.length > 0 && done("repeat") < MOST_REPEATS) {
    const [cells, tests] = [pending.flatMap((each) => each.cells), pending.map(({ test }) => test)];
    return { ...step("repeat", cells, 1, scopeOfTests(tests)), mayResume: true };
  }
  // Whatever else fails may do so for want of the code that does not compile.
  const [candidate] = runsOf(trial, "new/new");
  if (broken.confirmed.some(({ test }) => causeIn(candidate, test) === "compile")) return undefined;

  const shared = sharedFailures(trial);
  if (shared.length > 0 && done("rerun") < MOST_RERUNS) {
    const passedAlone = (test: TestId): boolean =>
      (["old/new", "new/new"] as const).some((cell) =>
        runsOf(trial, cell).some((run) => stateIn(run, test) === "pass"),
      );
    const mayResume = !shared.some(passedAlone);
    const alone = mayResume ? scopeOfTests(shared) : undefined;
    // Of a test that the patch seems to break, it remains to ask only whether the patch's own version can pass.
    const seemBroken = shared.every((test) => broken.open.some((tally) => tally.test === test));
    const cells: Cell[] = seemBroken ? ["new/new"] : ["old/new", "new/new"];
    return { ...step("rerun", cells, MOST_RERUNS - done("rerun"), alone), mayResume };
  }

  // Only a direction higher in the verdict table can overturn one that is confirmed.
  const lower = broken.confirmed.length > 0 ? [] : [...edited.open, ...(edited.confirmed.length > 0 ? [] : fixed.open)];
  // Each side's reality then keeps one tree, and builds it once, until the regression is settled.
  const trees = new Set(broken.open.flatMap(({ passesOn, failsOn }) => [trial.cells[passesOn], trial.cells[failsOn]]));
  const needsNoOtherTree = ({ passesOn, failsOn }: Tally): boolean =>
    trees.size === 0 || (trees.has(trial.cells[passesOn]) && trees.has(trial.cells[failsOn]));
  // A regression that shows only now and then must not use up the pairs that the others need.
  const open = [
    ...broken.open,
    ...lower.filter((tally) => done("confirm") >= PAIRS_FOR_REGRESSIONS || needsNoOtherTree(tally)),
  ];
  if (open.length > 0 && done("confirm") + done("widen") < MOST_CONFIRMING_PAIRS) {
    const isWide = open.some(({ reach }) => reach === "wide");
    // What a narrowed run lacked may also have misled the narrowed crossed cells, so all four are run whole once.
    if (isWide && done("widen") === 0) return step("widen", CELLS, winsNeeded(trial, open));
    const cells = open.flatMap(({ passesOn, failsOn }) => [passesOn, failsOn]);
    const scope = isWide ? undefined : scopeOfTests(open.map(({ test }) => test));
    const confirming = { ...step("confirm", cells, winsNeeded(trial, open), scope), mayResume: !isWide };
    return open.some(({ kind }) => kind === "edited") ? confirming : withBaselineCheck(trial, confirming);
  }

  // A second run of the baseline tells a name that varies from one that the patch has changed.
  const renamed = [broken, edited].some(({ confirmed }) => confirmed.length > 0)
    ? undefined
    : runsToCompareNames(trial);
  if (renamed) return step("rerun", renamed.cells, 1, renamed.scope);

  const decided =
    open.length + shared.length + [broken, edited, better, worse].flatMap(({ confirmed }) => confirmed).length > 0;
  const measured = [...better.open, ...worse.open];
  if (decided || measured.length === 0 || done("measure") >= MOST_CONFIRMING_PAIRS) return undefined;
  return step("measure", ["old/new", "new/new"], Math.min(...measured.map((tally) => winsNeeded(trial, [tally]))));
}

/** The crossed cells of a first pair. They wait for the other two, which tell which files hold tests. */
export function planCrossed(trial: TrialState, runs: ReadonlyMap<string, Observation>): Runs {
  const [old, now] = [runs.get(trial.cells["old/old"]), runs.get(trial.cells["new/new"])];
  if (uncompiledTests(trial, old, now).size > 0) return { cells: [], scope: undefined };
  const cells = oneForEachTree(trial, ["old/new", "new/old"]).filter((cell) => !runs.has(trial.cells[cell]));
  const summaries = [...runs.values()].map(summaryOf);
  const units = new Set(summaries.flatMap((summary) => [...summary.units]));
  const concerned = trial.testFiles.map((path) => unitsConcerned(path, units));
  const allReported = [...runs.values()].every(
    (run) => summaryOf(run).units.size > 0 && (run.succeeded || summaryOf(run).explained),
  );
  const narrows = allReported && !trial.metric && !trial.changesHelper && !concerned.includes(undefined);
  const scope = narrows ? scopeOfUnits(concerned.flatMap((each) => each ?? [])) : undefined;
  // Only new/old can show a failure that a changed test hides from the others, so old/new stays narrow.
  return trial.needsAllOldTests ? { cells, scope: undefined, scopeByCell: { "old/new": scope } } : { cells, scope };
}

/** The failure that kept every run, in every cell, from testing anything. */
export function nothingRuns(trial: TrialState): "not-found" | "no-tests" | "setup-failed" | undefined {
  const startFailures = CELLS.flatMap((cell) => runsOf(trial, cell)).map(({ startFailure }) => startFailure);
  return (["not-found", "no-tests", "setup-failed"] as const).find((kind) =>
    startFailures.every((startFailure) => startFailure === kind),
  );
}

/** The tests that have failed in every whole run on both sides, which two unlucky runs of a flaky test also do. */
function sharedFailures(trial: TrialState): TestId[] {
  // Waiting out a hang three more times would cost the most and tell the least.
  if (runsOf(trial, "new/new").every(({ timedOut }) => timedOut)) return [];
  const view = viewOf(trial);
  return failedOnCandidate(trial).filter(
    (test) =>
      !trial.isKnownFailing?.(test) &&
      test !== COVERAGE_THRESHOLD &&
      causeIn(view.runs["new/new"], test) === undefined &&
      view.state("old/new", test) !== "pass" &&
      !passedInWholeRun(trial, "old/new", test) &&
      !passedInWholeRun(trial, "new/new", test),
  );
}

function oneForEachTree({ cells: trees }: TrialState, cells: readonly Cell[]): Cell[] {
  const wanted = new Set(cells.map((cell) => trees[cell]));
  return (["new/new", "old/old", "old/new", "new/old"] as const).filter((cell) => wanted.delete(trees[cell]));
}

function laterTimeoutMs({ pairs }: TrialState, mostMs: number): number {
  const finished = pairs
    .flatMap(({ runs }) => [...runs.values()])
    .filter(({ timedOut, reused }) => !timedOut && !reused);
  // A reused baseline has not been built in this trial, and its first run may be far slower than any so far.
  const unbuilt = pairs.length === 1 && [...(pairs[0]?.runs.values() ?? [])].some(({ reused }) => reused);
  if (finished.length === 0 || unbuilt) return mostMs;
  return Math.min(mostMs, timeoutAfter(Math.max(...finished.map(({ durationMs }) => durationMs))));
}

/** How long to wait for a run, once one like it has taken `durationMs`. */
export function timeoutAfter(durationMs: number): number {
  return Math.max(SHORTEST_TIMEOUT_MS, TIMEOUT_FACTOR * durationMs);
}

function winsNeeded(trial: TrialState, tallies: readonly Tally[]): number {
  let more = 1;
  for (const { wins, losses, earlierE } of tallies)
    while (more < MOST_CONFIRMING_PAIRS && earlierE * eValue(wins + more, losses) < barOf(trial)) more++;
  return more;
}
