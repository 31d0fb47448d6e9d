import { CELLS } from "../core/cells.ts";
import { isFailing } from "../core/evidence.ts";
import type { TestLists } from "../core/result.ts";
import { isExtraCheck, isStep, isWholeUnit, type TestId, WHOLE_COMMAND } from "../core/test-id.ts";
import { causeIn } from "./certain.ts";
import { isDormant, type Tally } from "./tallies.ts";
import {
  failedOnCandidate,
  failsAlready,
  passedInWholeRun,
  standings,
  type TrialState,
  viewOf,
} from "./trial-state.ts";

/** Puts each test that is worth a mention on its list. */
export function listTests(trial: TrialState): TestLists<TestId> {
  const { broken, edited, fixed } = standings(trial);
  const directions = [broken, edited, fixed];
  const testsOf = (tallies: Tally[]): TestId[] => tallies.map(({ test }) => test);
  const live = new Set(directions.flatMap(({ confirmed, open }) => testsOf([...confirmed, ...open])));
  // A file's own failure is told by its broken tests, where it has some.
  const brokenFiles = new Set(testsOf([...broken.confirmed, ...broken.open]).map(({ unit }) => unit));
  const failed = failedOnCandidate(trial).filter(
    (test) => !live.has(test) && !(isWholeUnit(test) && brokenFiles.has(test.unit)),
  );
  // A held-out check is what the patch is meant to pass, so its failure is never excused.
  const isIgnored = (test: TestId): boolean =>
    trial.ignoreExisting === true && (isStep(test) || !isExtraCheck(test)) && failsAlready(trial, test);
  const isKnown = (test: TestId): boolean => trial.isKnownFailing?.(test) || isIgnored(test);
  // To fail under some faults and not under others is to be fragile, not flaky.
  const isSteady = (test: TestId): boolean => trial.underFaults || !passedInWholeRun(trial, "new/new", test);
  const stillFailing = new Set(failed.filter((test) => !isKnown(test) && isSteady(test)));
  const doubtful = [
    ...directions.flatMap(({ setAside }) => testsOf(setAside.filter((tally) => !isDormant(tally)))),
    ...failed,
  ];
  const flaky = new Set(doubtful.filter((test) => !live.has(test) && !stillFailing.has(test) && !isKnown(test)));

  const namesSomeFix = fixed.confirmed.some(({ test }) => test !== WHOLE_COMMAND && !isExtraCheck(test));
  const bent = new Set(testsOf(edited.confirmed));

  const { runs, state } = viewOf(trial);
  const namedIn = (cell: "old/old" | "new/new"): TestId[] =>
    [...(runs[cell]?.tests.keys() ?? [])].filter((test) => !isWholeUnit(test));
  const passedBefore = namedIn("old/old").filter((test) => runs["old/old"]?.tests.get(test) !== "skip");
  const removed = passedBefore.filter(
    (test) =>
      runs["new/new"]?.tests.get(test) !== "pass" &&
      /^(?:skip|not-run)$/.test(state("new/new", test) ?? "") &&
      (state("new/old", test) === "pass" || (runs["new/new"]?.succeeded && !live.has(test) && !flaky.has(test))),
  );
  const hasCause = (test: TestId): boolean => CELLS.some((cell) => causeIn(runs[cell], test));
  /** A step that stops the command fails it too, which need not be said twice. */
  const withoutRedundantCommand = (tests: TestId[]): TestId[] =>
    tests.some((test) => isStep(test) && (hasCause(WHOLE_COMMAND) || !hasCause(test)))
      ? tests.filter((test) => test !== WHOLE_COMMAND)
      : tests;
  const changesSource = trial.cells["old/new"] !== trial.cells["new/new"];
  const added = changesSource
    ? namedIn("new/new").filter((test) => !runs["old/old"]?.tests.has(test) && !isExtraCheck(test))
    : [];
  return {
    // A changed expectation fails on the old source too, which proves no fix.
    fixed: withoutRedundantCommand(testsOf(fixed.confirmed)).filter(
      (test) => !bent.has(test) && (test !== WHOLE_COMMAND || !namesSomeFix),
    ),
    broken: withoutRedundantCommand(testsOf(broken.confirmed)),
    stillFailing: withoutRedundantCommand([...stillFailing]),
    edited: withoutRedundantCommand([...bent]),
    flaky: [...flaky],
    knownFailing: failed.filter((test) => (test === WHOLE_COMMAND ? isIgnored(test) : isKnown(test))),
    removed,
    passWithoutFix: added.filter(
      (test) =>
        state("old/old", test) === "not-run" &&
        state("old/new", test) === "pass" &&
        !isFailing(state("new/new", test)) &&
        state("new/old", test) !== "pass",
    ),
  };
}
