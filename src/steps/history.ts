import type { TestId } from "../core/test-id.ts";
import type { Step } from "./step.ts";

/** How a step went in one run. */
export interface StepResult {
  step: Step;
  /** With its folder, where that is not the command's. */
  name: string;
  id: TestId;
  /** Its key in the run's log. */
  key: string;
  /** Absent after a timeout. */
  exitCode: number | undefined;
  passed: boolean;
}

/** What the steps have done on one tree in this trial. */
export class StepHistory {
  /** Whether the steps before the tests wrote a file. */
  wroteFiles = false;
  readonly #byName = new Map<string, StepResult[]>();

  add(results: readonly StepResult[]): void {
    // Several lines may share a name, which then fails if any of them does.
    const merged = new Map<string, StepResult>();
    for (const result of results) if (merged.get(result.name)?.passed !== false) merged.set(result.name, result);
    for (const [name, result] of merged) this.#byName.set(name, [...(this.#byName.get(name) ?? []), result]);
  }

  /** Each step's latest result, in the order in which they first ran. */
  latest(): StepResult[] {
    return [...this.#byName.values()].flatMap((results) => results.slice(-1));
  }

  hasRun(step: Step): boolean {
    return this.#runsOf(step).length > 0;
  }

  hasFailed(step: Step): boolean {
    return this.#runsOf(step).some((results) => results.some(({ passed }) => !passed));
  }

  /** One pass settles a step, and so does a failure that has been repeated. */
  isSettled(step: Step): boolean {
    const isSteady = (results: StepResult[]): boolean =>
      results.every(({ passed }) => passed) || (results.length > 1 && results.every(({ passed }) => !passed));
    return this.hasRun(step) && this.#runsOf(step).every(isSteady);
  }

  /** A list for each folder that it ran in. Another tree's plan knows a step only by its name. */
  #runsOf({ name }: Step): StepResult[][] {
    return [...this.#byName.values()].filter(([first]) => first?.step.name === name);
  }
}
