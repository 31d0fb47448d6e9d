import { type TestId, testId } from "./test-id.ts";

export const STEP_KINDS = ["test", "build", "lint", "types", "coverage", "other"] as const;
export type StepKind = (typeof STEP_KINDS)[number];

/** A threshold that the test runner, or a tool around it, enforces itself. */
export const COVERAGE_THRESHOLD = stepId("coverage threshold");

export function stepId(name: string): TestId {
  return testId("step", "", name);
}

/** A check only reads, so the tests need not wait for it, and nothing is lost by going on after it has failed. */
export function isCheck(kind: StepKind): boolean {
  return kind === "lint" || kind === "types" || kind === "coverage";
}
