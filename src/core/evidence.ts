import type { Cell } from "./cells.ts";

/** The test that stands for the command's exit code. */
export const WHOLE_COMMAND = "";

export type TestState = "pass" | "fail";

/** What one run of the command showed. */
export interface Observation {
  tests: ReadonlyMap<string, TestState>;
  durationMs: number;
  timedOut: boolean;
  /** Why a run says nothing about the tests, where its output tells. */
  mishap?: "not-found" | "no-tests" | "could-not-start" | "setup-failed";
  /** The run failed for want of a module or a symbol. */
  missingImport: boolean;
}

/** A test that passed in one cell and failed in another, selected to be confirmed. */
export interface Difference {
  kind: "fixed" | "broken" | "edited";
  test: string;
  passesOn: Cell;
  failsOn: Cell;
}

/**
 * One step in the history of a difference. A pair is a `win` when it differs the selected way and a `loss` when it
 * differs the other way. `outdated` closes the history, because the difference no longer shows.
 */
export interface Finding extends Difference {
  outcome: "selected" | "win" | "loss" | "tie" | "outdated";
  pairSeed: number;
}
