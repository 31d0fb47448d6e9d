import type { Cell } from "./cells.ts";

/** The test that stands for an exit code that no other test explains. */
export const WHOLE_COMMAND = "";
/** Stands as the file of held-out checks. */
export const HELD_OUT = "(held out)";

/** Stands as the file of a fixture's probes. */
export const PROBES = "(chaos)";

/** Whether a file stands for checks that are no part of the command. */
export function isAside(file: string): boolean {
  return file === HELD_OUT || file === PROBES;
}

export type TestState = "pass" | "fail" | "skip" | "error" | "not-run";

/** A test with no name is its file as a whole, which fails when it cannot be loaded. An unknown file is "". */
export function testId(file: string, name: string): string {
  return `${file}\0${name}`;
}

export function fileOfTest(id: string): string {
  return id.slice(0, Math.max(0, id.indexOf("\0")));
}

export function nameOfTest(id: string): string {
  return id.slice(id.indexOf("\0") + 1);
}

export function isWholeFile(id: string): boolean {
  return id.endsWith("\0");
}

export function isFailing(state: TestState | undefined): boolean {
  return state === "fail" || state === "error";
}

/** What one run of the command showed. */
export interface Observation {
  /** It exited 0, and no known runner said that it found no test. */
  succeeded: boolean;
  /** Empty where only the exit code is known. */
  tests: ReadonlyMap<string, TestState>;
  /** The files that a narrowed run was asked for. It says nothing of any other. */
  scope?: ReadonlySet<string>;
  durationMs: number;
  timedOut: boolean;
  /** Why a run says nothing about the tests, where its output tells. */
  startFailure?: "not-found" | "no-tests" | "could-not-start" | "setup-failed";
  /** The failing tests that only lacked a module or a symbol that the patch adds. */
  missingImport?: ReadonlySet<string>;
  metric?: number;
  /** The tracked files that a contest's `prefer` changed. */
  rewrote?: readonly string[];
  /** It comes from an earlier trial, so it may select a difference and never confirm one. */
  reused?: boolean;
}

export type DifferenceKind = "fixed" | "broken" | "edited" | "better" | "worse";

/** A test that did well in one cell and badly in another, or a metric's change, selected to be confirmed. */
export interface Difference {
  kind: DifferenceKind;
  test: string;
  passesOn: Cell;
  failsOn: Cell;
  /** Doing well means not failing, as for a test that is gone. Otherwise it means passing. */
  byAbsence?: boolean;
}

/**
 * One step in the history of a difference. A pair is a `win` when it differs the selected way and a `loss` when it
 * differs the other way. `outdated` closes the history, because the difference no longer shows.
 */
export interface Finding extends Difference {
  outcome: "selected" | "win" | "loss" | "tie" | "outdated";
}
