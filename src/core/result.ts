import type { infer as Infer } from "zod/mini";
import type { Chaos, ServiceSetting } from "./chaos.ts";
import type { Contest, Scores } from "./contest.ts";
import type { TEST_LISTS, Verdict } from "./result-codes.ts";
import type * as schema from "./result-schema.ts";

export { EXIT_CODES, EXIT_ERROR, TEST_LISTS, VERDICTS, type Verdict } from "./result-codes.ts";

export type Isolation = Infer<typeof schema.isolation>;
export type TestName = Infer<typeof schema.testName>;
export type MetricSpec = Infer<typeof schema.metricSpec>;
export type Spread = Infer<typeof schema.spread>;
export type MetricResult = Infer<typeof schema.metricResult>;
export type Fingerprint = Infer<typeof schema.fingerprint>;
export type FingerprintPart = Fingerprint["parts"][string];
export type CellSummary = Infer<typeof schema.cellSummary>;
export type StepSummary = Infer<typeof schema.stepSummary>;
export type Notice = Infer<typeof schema.notice>;
export type TrialFindings = Infer<typeof schema.trialFindings>;
export type RunRecord = Infer<typeof schema.runRecord>;
export type Progress = Infer<typeof schema.progress>;

/** A shell line, or a program with its arguments. */
export type Command = string | string[];

export type TestLists<T = TestName> = Record<(typeof TEST_LISTS)[number], T[]>;

/** The one metric that Dojo measures itself. */
export const WALL_TIME = "time";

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

/** Everything that a replay needs. */
export interface TrialInputs extends Infer<typeof schema.commonInputs> {
  baseline: Arm;
  candidate: Arm;
  command: Command;
  task?: string;
  contest?: Contest;
  chaos?: Chaos;
  services?: ServiceSetting[];
}

export interface TrialResult extends Omit<TrialInputs, "baseline" | "candidate" | "metric">, TrialFindings {
  id: string;
  startedAt: string;
  durationMs: number;
  baseline: FingerprintedArm;
  candidate: FingerprintedArm;
  /** How each command of a contest fared. */
  scores?: Scores;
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

export interface Check {
  name: string;
  status: "ok" | "warning" | "problem";
  detail: string;
}
