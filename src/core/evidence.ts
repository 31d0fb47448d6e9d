import type { Cell } from "./cells.ts";
import type { RunScope } from "./run-scope.ts";
import type { TestId } from "./test-id.ts";

export type TestState = "pass" | "fail" | "skip" | "error" | "not-run";

export function isFailing(state: TestState | undefined): boolean {
  return state === "fail" || state === "error";
}

/** Why a failure is no matter of chance: the code does not compile, or a lint or type check refuses it. */
export type Cause = "compile" | "check";

/** What one run of the command showed. */
export interface Observation {
  /** It exited 0, and no known runner said that it found no test. */
  succeeded: boolean;
  /** Empty where only the exit code is known. */
  tests: ReadonlyMap<TestId, TestState>;
  /** Absent for a whole run. */
  scope?: RunScope;
  durationMs: number;
  timedOut: boolean;
  /** Why a run says nothing about the tests, where its output tells. */
  startFailure?: "not-found" | "no-tests" | "could-not-start" | "setup-failed";
  /** The failing tests that only lacked a module or a symbol that the patch adds. */
  missingImport?: ReadonlySet<TestId>;
  /** The failures that are no matter of chance. */
  certain?: ReadonlyMap<TestId, Cause>;
  /** A failure kept some step of the command from running. Absent where the steps were not told apart. */
  stepsLeft?: boolean;
  /** It left out the steps before the tests, and relied on what an earlier run of them had made. */
  isResumed?: boolean;
  metric?: number;
  /** How often each fault fired. */
  fired?: readonly number[];
  /** The tracked files that a contest's `prefer` changed. */
  rewrote?: readonly string[];
  /** It comes from an earlier trial, so it may select a difference and never confirm one. */
  reused?: boolean;
  /** What the runner reported, where some names vary and have been replaced. `ids` leads from those to the new ones. */
  reported?: Pick<Observation, "tests" | "missingImport"> & { ids: ReadonlyMap<TestId, TestId> };
}

export type DifferenceKind = "fixed" | "broken" | "edited" | "better" | "worse";

/** A test that did well in one cell and badly in another, or a metric's change, selected to be confirmed. */
export interface Difference {
  kind: DifferenceKind;
  test: TestId;
  passesOn: Cell;
  failsOn: Cell;
  /** Doing well means not failing, as for a test that is gone. Otherwise it means passing. */
  byAbsence?: boolean;
}

/**
 * One step in the history of a difference. A pair is a `win` when it differs the selected way and a `loss` when it
 * differs the other way. `outdated` closes the history, because the difference no longer shows, and
 * `renamed` because the test has another id now. A difference that was set aside is reopened by being selected again.
 */
export interface Finding extends Difference {
  outcome: "selected" | "win" | "loss" | "tie" | "outdated" | "renamed";
}
