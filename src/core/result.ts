import type { Cell, CellTrees } from "./cells.ts";
import type { Chaos, ChaosOutcome } from "./chaos.ts";
import type { Contest, Scores } from "./contest.ts";

export const EXIT_ERROR = 2;
export const EXIT_CODES = {
  regressed: 1,
  review: 3,
  inconclusive: 3,
  improved: 0,
  partial: 3,
  failing: 1,
  unchanged: 0,
} as const;
export type Verdict = keyof typeof EXIT_CODES;
export const VERDICTS = Object.keys(EXIT_CODES) as Verdict[];

export type Isolation = "mounted" | "portable";

/** A shell line, or a program with its arguments. */
export type Command = string | string[];

export interface TestName {
  name: string;
  file: string | null;
}

export const TEST_LISTS = [
  "broken",
  "edited",
  "fixed",
  "stillFailing",
  "flaky",
  "knownFailing",
  "removed",
  "passWithoutFix",
] as const;
export type TestLists<T = TestName> = Record<(typeof TEST_LISTS)[number], T[]>;

/** The one metric that Dojo measures itself. */
export const WALL_TIME = "time";

export interface MetricSpec {
  name: string;
  higherIsBetter: boolean;
  /** A change must exceed this to count. */
  leastEffect: number;
  /** The least effect is a percentage of the baseline's value. */
  relative: boolean;
}

export interface Spread {
  median: number;
  lowerQuartile: number;
  upperQuartile: number;
  runs: number;
}

export interface MetricResult extends MetricSpec {
  outcome: "better" | "worse" | "same" | "unknown";
  baseline: Spread | null;
  candidate: Spread | null;
}

export interface FingerprintPart {
  digest: string;
  facts: Record<string, string>;
}

export interface Fingerprint {
  digest: string;
  parts: Record<string, FingerprintPart>;
}

export interface Arm {
  /** What the user would call it: "HEAD (3f9a1c2)", "working tree". */
  label: string;
  tree: string;
  /** The commit that a reality's HEAD points at. */
  commit: string;
}

export interface FingerprintedArm extends Arm {
  fingerprint: string;
  environment: Fingerprint["parts"];
}

export interface CellSummary {
  runs: number;
  passed: number;
  timedOut: number;
  /** Its first run was taken from an earlier trial. */
  reused: boolean;
  /** How the tests stood in the pair that selected. Null where only the exit code is known. */
  tests: Record<"pass" | "fail" | "skip", number> | null;
}

/** Something that qualifies a verdict without changing it. */
export interface Notice {
  code:
    | "blind-spot"
    | "both-failed"
    | "checkout-changed"
    | "commits-not-covered"
    | "dependencies-differ"
    | "evidence-carried"
    | "evidence-outdated"
    | "exit-code-only"
    | "large-file"
    | "no-lesson"
    | "not-recorded"
    | "not-sent"
    | "own-install"
    | "portable-fallback"
    | "settings-from-baseline"
    | "sparse"
    | "stray-files";
  message: string;
}

/** Everything that a replay needs. */
export interface TrialInputs {
  baseline: Arm;
  candidate: Arm;
  cells: CellTrees;
  /** The changed files that count as tests, wholly or in part. */
  testFiles: string[];
  command: Command;
  /** Where the command runs, from the repository's root. */
  folder: string;
  seed: number;
  repeat: number;
  timeoutMs: number;
  /** How many candidates were chosen among, this one included. */
  rivals: number;
  metric: MetricSpec | null;
  task?: string;
  sandbox?: boolean;
  contest?: Contest;
  chaos?: Chaos;
}

export interface TrialResult extends Omit<TrialInputs, "baseline" | "candidate" | "metric"> {
  id: string;
  startedAt: string;
  durationMs: number;
  verdict: Verdict;
  reason: string;
  confidence: number | null;
  /** The old source fails the new tests only for want of something that the patch adds. */
  newCode: boolean;
  pairs: number;
  isolation: Isolation;
  baseline: FingerprintedArm;
  candidate: FingerprintedArm;
  tests: TestLists;
  grid: Record<Cell, CellSummary>;
  /** How each command of a contest fared. */
  scores?: Scores;
  storm?: ChaosOutcome;
  /** The end of the log that explains the verdict. */
  excerpt: { cell: Cell; text: string } | null;
  /** For a `review`, the change to the tests, as a patch. */
  testEdit: string | null;
  metric: MetricResult | null;
  /** Changed files that turned out to hold tests. The trial is then repeated with them crossed. */
  uncrossed: string[];
  /** Lines added and removed. */
  diffSize: number;
  notices: Notice[];
  /** The realities that `--keep` left for inspection. */
  kept: { baseline: string; candidate: string } | null;
  recorded: boolean;
  /** The name of the worker that ran it, for a remote trial. */
  worker?: string;
  replay: { of: string; verdict: Verdict | null; drift: string[] } | null;
}

/** The best candidate's result. With several candidates, all of them follow in rank order. */
export interface RankedResult extends TrialResult {
  candidates?: TrialResult[];
}

export interface RunRecord {
  pair: number;
  pairSeed: number;
  cell: Cell;
  /** The files that it was narrowed to, or null for a whole run. */
  scope: string[] | null;
  /** Null when the run was ended from outside. */
  exitCode: number | null;
  timedOut: boolean;
  passed: boolean;
  durationMs: number;
  /** Redacted. Null once `dojo gc` has dropped it. */
  log: string | null;
}

export interface TrialSummary {
  id: string;
  startedAt: string;
  /** Null while a trial runs, and after it was interrupted. */
  verdict: Verdict | null;
  baseline: string;
  candidate: string;
  command: Command;
  /** The fixtures, and whether this was their control. */
  chaos?: { fixtures: string[]; calm: boolean };
}

export interface Progress {
  activity: string;
  /** Absent until some run has been timed. */
  remainingMs?: number;
}

export interface Check {
  name: string;
  status: "ok" | "warning" | "problem";
  detail: string;
}
