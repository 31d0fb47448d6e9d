import { CELLS, type Cell, mapCells } from "../core/cells.ts";
import { type Difference, isFailing, type Observation, type TestState } from "../core/evidence.ts";
import { isInScope } from "../core/run-scope.ts";
import { isExtraCheck, isStep, isWholeUnit, type TestId, WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";
import { unitsConcerned } from "../runners/units.ts";
import { brokenByCompiler } from "./certain.ts";
import { stepDifferences } from "./step-differences.ts";
import { summaryOf } from "./test-states.ts";
import { type TrialState, type View, viewOf } from "./trial-state.ts";

type States = Record<Cell, TestState | undefined>;

/** The differences that the latest runs of the four cells suggest. */
export function differencesIn(trial: TrialState): Difference[] {
  const view = viewOf(trial);
  const ran: Difference[] = [];
  const vanished: Difference[] = [];
  const uncompiled = uncompiledTests(trial, view.runs["old/old"], view.runs["new/new"]);
  for (const test of new Set([...uncompiled, ...testsWorthALook(view)])) {
    if (trial.isKnownFailing?.(test)) continue;
    if (isStep(test)) ran.push(...stepDifferences(view, test));
    else if (uncompiled.has(test)) ran.push({ kind: "broken", test, passesOn: "old/old", failsOn: "new/new" });
    if (isStep(test) || uncompiled.has(test)) continue;
    const states = mapCells((cell) => judgedState(view, cell, test));
    if (states["new/new"] === "pass") ran.push(...whenPassing(trial, view, test, states));
    else if (isFailing(states["new/new"])) ran.push(...whenFailing(trial, test, states));
    else if (states["new/new"] !== undefined)
      (isFailing(states["new/old"]) ? ran : vanished).push(...whenGone(trial, test, states));
  }
  // A new failure, or a crash, accounts for the tests that it kept from running.
  const cutShort =
    view.state("new/new", WHOLE_COMMAND) === "fail" || ran.some(({ kind, test }) => kind === "broken" && !isStep(test));
  return mostSpecific([...ran, ...(cutShort ? [] : withoutRenames(view, vanished))]);
}

/** What the patch's source keeps from compiling. If there is any, the crossed cells are not run. */
export function uncompiledTests(
  trial: TrialState,
  old: Observation | undefined,
  now: Observation | undefined,
): Set<TestId> {
  const changesSource = trial.cells["old/new"] !== trial.cells["new/new"];
  return new Set(changesSource ? brokenByCompiler(old, now).filter((test) => !trial.isKnownFailing?.(test)) : []);
}

/** Every test that does not simply pass wherever it ran. */
function testsWorthALook({ runs }: View): Set<TestId> {
  const tests = new Set([WHOLE_COMMAND]);
  const distinct = [...new Set(CELLS.flatMap((cell) => runs[cell] ?? []))];
  for (const run of distinct) {
    for (const [test, state] of run.tests) {
      const lacking = distinct.some((other) => other !== run && !other.tests.has(test) && isInScope(test, other.scope));
      if (state !== "pass" || lacking) tests.add(test);
    }
    for (const unit of run.scope && summaryOf(run).aborted ? run.scope.units : []) tests.add(wholeUnit(unit));
  }
  return tests;
}

function judgedState(view: View, cell: Cell, test: TestId): TestState | undefined {
  const run = view.runs[cell];
  // A cell with no test at all has none that could be fixed, bent or broken.
  if (test === WHOLE_COMMAND)
    return cell !== "new/new" && run?.startFailure === "no-tests" ? undefined : view.state(cell, test);
  if (run === undefined || run.scope || isExtraCheck(test) || !summaryOf(run).aborted) return view.state(cell, test);
  // A whole run that stopped before any test is the command's failure, and also that of the tests that it could not load.
  const isNew = cell === "old/new" && !isWholeUnit(test) && view.state("old/old", test) === "not-run";
  return isNew ? view.state(cell, test) : undefined;
}

function whenPassing(trial: TrialState, view: View, test: TestId, states: States): Difference[] {
  const existed = states["old/old"] !== "not-run" || view.runs["new/old"]?.tests.has(test);
  const edited = existed && isFailing(states["new/old"]);
  // An old test that only shares a file with a new import was never broken.
  const bystander =
    states["old/old"] === "pass" &&
    test !== WHOLE_COMMAND &&
    !isWholeUnit(test) &&
    !view.runs["old/new"]?.tests.has(test);
  const fixed = isFailing(states["old/new"]) && !bystander;
  const kind = isUnsplit(trial, test) ? "edited" : "fixed";
  return [
    ...(edited ? [{ kind: "edited", test, passesOn: "new/new", failsOn: "new/old" } as const] : []),
    ...(fixed ? [{ kind, test, passesOn: "new/new", failsOn: "old/new" } as const] : []),
  ];
}

function whenFailing({ testFiles }: TrialState, test: TestId, states: States): Difference[] {
  const broken = (passesOn: Cell, failsOn: Cell): Difference[] => [{ kind: "broken", test, passesOn, failsOn }];
  if (states["old/new"] === "pass") return broken("old/new", "new/new");
  if (states["old/old"] !== "pass") return [];
  if (isFailing(states["new/old"])) return broken("old/old", "new/old");
  // Another test has spoilt this one, whose own file is as it was.
  const file = test.unit;
  return /\.\w+$/.test(file) && !testFiles.includes(file) && states["old/new"] !== "error"
    ? broken("old/old", "new/new")
    : [];
}

function whenGone(trial: TrialState, test: TestId, states: States): Difference[] {
  if (states["new/old"] === "pass") return [];
  const failsOn = (["new/old", "old/old"] as const).find((cell) => isFailing(states[cell]));
  if (failsOn) return [{ kind: "edited", test, passesOn: "new/new", failsOn, byAbsence: true }];
  // Neither its file nor its harness made it go, so the source did. A source file may take its own tests with it.
  const wentWithSource = isWholeUnit(test) || test.kind === "doctest" || lostItsFile(trial, test.unit);
  return states["old/old"] === "pass" && !wentWithSource
    ? [{ kind: "broken", test, passesOn: "old/old", failsOn: "new/old" }]
    : [];
}

/** A Rust module's tests are known by their crate's root. */
function lostItsFile({ removedSource = [] }: TrialState, unit: string): boolean {
  return removedSource.some((path) => unitsConcerned(path, new Set([unit])) !== undefined);
}

/** Whether a test may have been edited on new/old too, where it would then pass without a fix. */
function isUnsplit({ unsplitFiles }: TrialState, test: TestId): boolean {
  if (test === WHOLE_COMMAND) return Boolean(unsplitFiles?.size);
  return [...(unsplitFiles ?? [])].some((path) => unitsConcerned(path, new Set([test.unit])) !== undefined);
}

/** A name may come from the source, as a version does. Where a file gains as many passing tests as it loses, none is gone. */
function withoutRenames({ runs, state }: View, vanished: Difference[]): Difference[] {
  if (vanished.length === 0) return vanished;
  const balance = new Map<string, number>();
  const add = (test: TestId, amount: number): unknown => balance.set(test.unit, (balance.get(test.unit) ?? 0) + amount);
  for (const { test } of vanished) if (!isExtraCheck(test)) add(test, -1);
  for (const test of runs["new/new"]?.tests.keys() ?? []) {
    if (
      !isWholeUnit(test) &&
      !isExtraCheck(test) &&
      state("new/old", test) === "pass" &&
      state("old/old", test) === "not-run"
    )
      add(test, 1);
  }
  return vanished.filter(
    ({ kind, test }) => kind !== "broken" || isExtraCheck(test) || (balance.get(test.unit) ?? 0) < 0,
  );
}

/** A file, a step or the command is selected only where no named test in it tells the same story. */
function mostSpecific(differences: Difference[]): Difference[] {
  const named = new Set(
    differences
      .filter(({ test }) => test !== WHOLE_COMMAND && !isWholeUnit(test))
      .map(({ kind, test }) => `${kind} ${test.unit}`),
  );
  const kinds = new Set(
    differences.filter(({ test }) => test !== WHOLE_COMMAND && !isExtraCheck(test)).map(({ kind }) => kind),
  );
  return differences.filter(({ kind, test }) =>
    test === WHOLE_COMMAND || isStep(test)
      ? kind === "broken" || !kinds.has(kind)
      : !isWholeUnit(test) || !named.has(`${kind} ${test.unit}`),
  );
}
