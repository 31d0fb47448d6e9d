import type { Arm, Command, MetricSpec, RankedResult, Verdict } from "./result.ts";

export interface SolveLimits {
  turns: number;
  tokens: number;
  timeMs: number;
}

/** The verdicts that may count as solved. */
export const REQUIRABLE = ["improved", "unchanged", "partial"] as const satisfies Verdict[];

export interface ModelChoice {
  name?: string;
  url?: string;
  provider?: "openai" | "anthropic";
}

/** All that is needed to start a solve, or to go on with one. It holds no key. */
export interface SolveSpec {
  task: string;
  base: Arm;
  /** A client's name or a shell line. Null is the built-in proposer. */
  agent: string | null;
  model: ModelChoice;
  command?: Command;
  /** Where a typed command runs, from the root. */
  folder: string;
  chaos: readonly string[];
  metric?: MetricSpec;
  repeat?: number;
  timeoutMs?: number;
  ignoreExisting?: boolean;
  require: Verdict;
  attempts: number;
  candidates: number;
  /** The limits of the solve. Stored solves hold them under this key. */
  allowance: SolveLimits;
  sandbox: boolean;
  /** The proposer is given lessons. */
  lessons: boolean;
  /** It draws on earlier solves and adds to them. An evaluation must not. */
  learns: boolean;
}

export const STOP_REASONS = {
  done: "the proposer said that it was done",
  gave_up: "the proposer gave up",
  turns: "the budget of turns ran out",
  tokens: "the budget of tokens ran out",
  time: "the budget of time ran out",
  failed: "the proposer failed",
  interrupted: "it was interrupted",
  attempts: "every attempt was used",
  solved: "a trial confirmed the patch",
} as const;
export type StopReason = keyof typeof STOP_REASONS;

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it, so perhaps not JSON. */
  input: string;
}

/** How a proposer's turn at the task ended. */
export interface Ending {
  stop: StopReason;
  /** Its own last word, which counts for nothing. */
  said: string;
}

/** One line of a trace. An actor is "2.1" for the second attempt's first proposer, and "2.1.1" for its first sub-agent. */
export type StepBody =
  | { type: "prompt"; text: string }
  | {
      type: "model";
      latencyMs: number;
      inputTokens: number;
      outputTokens: number;
      text: string;
      calls: ToolCall[];
      asText: boolean;
    }
  | { type: "tool"; latencyMs: number; call: ToolCall; output: string; failed: boolean }
  /** The conversation goes on from this text and so many of its latest turns. */
  | { type: "summary"; latencyMs: number; inputTokens: number; outputTokens: number; text: string; kept: number }
  | { type: "error"; message: string }
  /** The reality's files so far. */
  | { type: "checkpoint"; tree: string }
  | ({ type: "proposal"; latencyMs: number; tree: string; log: string } & Ending)
  | {
      type: "verdict";
      trial: string | null;
      verdict: Verdict | null;
      outcome: "won" | "held" | "lost";
      feedback: string;
    };
export type Step = StepBody & { actor: string; at: string };

export interface Proposal extends Ending {
  actor: string;
  /** Null where nothing was changed. */
  tree: string | null;
  trial: string | null;
  verdict: Verdict | null;
  outcome: "won" | "held" | "lost" | "unjudged";
  feedback: string;
}

export interface SolveResult {
  id: string;
  task: string;
  startedAt: string;
  solved: boolean;
  /** Null while it runs, and after a crash. */
  stop: StopReason | null;
  reason: string;
  /** The winning trial, else the best. */
  trial: RankedResult | null;
  /** The trial of the whole patch, where the winning one is of a smaller part of it. */
  unreduced: string | null;
  /** The trials of patches that are kept for a person to decide. */
  review: string[];
  proposals: Proposal[];
  lesson: { id: string; status: string } | null;
  skill: { id: string; status: string } | null;
  used: SolveLimits;
  applied: boolean;
  notices: string[];
}

export function exitCodeOfSolve({ solved, stop, review }: SolveResult): number {
  return solved ? 0 : stop === "interrupted" ? 130 : review.length > 0 ? 3 : 1;
}
