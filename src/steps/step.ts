import type { StepKind } from "../core/steps.ts";

/** What can be told of a piece of shell from its text. */
export interface Traits {
  kind: StepKind;
  /** Only a name suggests the kind. */
  isGuess?: boolean;
  /** It starts a known test runner or a package's test script, whose exit code says how the tests went. */
  isRunner?: boolean;
  /** It starts a runner that reports each test's result. */
  hasProbe?: boolean;
  /** It goes on after its test runner only if that succeeds, in a way that Dojo cannot take apart. */
  hidesSteps?: boolean;
  /** Housekeeping, such as `mkdir`, which is reported only if it fails. */
  isMinor?: boolean;
  /** What it does may lie outside the reality's files, as a server, a database or the state of the shell does. */
  isStateful?: boolean;
  /** It names a path outside the reality. */
  reachesOut?: boolean;
  /** An exit code by which it reports errors and says that its output is complete all the same. */
  completeAt?: number;
}

/** One part of a command, such as `eslint .` in `eslint . && jest`. */
export interface Step extends Traits {
  /** Its place in the plan, by which the shell knows it. */
  id: number;
  name: string;
  text: string;
  /** It stands in the command itself, and in no script or rule. */
  isTyped: boolean;
  /** The command ignores its failure, as in `lint; jest`. */
  isOptional: boolean;
  /** It follows the tests whether they pass or not, as in `jest; docker compose down`. */
  followsAnyway?: boolean;
  /** Arguments that are known only at run time follow its text. */
  takesArguments?: boolean;
  /** It stands for lines of a Makefile that Dojo did not foresee, of which there may be none. */
  isSpare?: boolean;
  /** For a call of a package manager or of make: the steps of all that it starts. */
  inner?: Set<Step>;
}

/** A package script or a line of a Make rule, with its steps marked. */
export interface MarkedLine {
  /** The script or the target. Absent for any. */
  owner: string | undefined;
  original: string;
  /** Holds `ARGUMENTS` where further arguments go, if it can take any. */
  marked: string;
}

/** The steps of a command in one tree. */
export interface StepPlan {
  /** In the order in which they would start. */
  steps: Step[];
  shell: string;
  marked: string;
  scripts: MarkedLine[];
  recipes: MarkedLine[];
}

/** No shell line can hold it. */
export const ARGUMENTS = "\0";

/** The steps that do their own work. */
export function leavesOf(steps: Iterable<Step>): Step[] {
  return [...steps].filter(({ inner }) => inner === undefined);
}

/** A call that starts scripts is of the first of these kinds that any of their steps has. */
export function kindOf({ kind, inner = new Set() }: Step): StepKind {
  const kinds = leavesOf(inner).flatMap((step) => (step.isSpare ? [] : step.kind));
  return (
    (["test", "other", "build", "types", "lint", "coverage"] as const).find((each) => kinds.includes(each)) ?? kind
  );
}
