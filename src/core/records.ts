import type { Scores } from "./contest.ts";
import type { Claim } from "./lesson.ts";
import type { Verdict } from "./result.ts";

export const RECORD_FORMAT = 1;

export interface Actor {
  kind: "person" | "agent";
  name: string;
}

/** What a proof depends on. */
export interface Conditions {
  tools: Record<string, string>;
  /** For each file or watched glob, the states that count as unchanged. */
  files: Record<string, string[]>;
}

/** How a failure is known again. Digests only, so that no log leaves with a lesson. */
export interface Signature {
  lines: string[];
  words: string[];
}

/** As much of a trial as may leave the machine. */
export interface TrialDigest {
  id: string;
  verdict: Verdict;
  pairs: number;
  sandboxed: boolean;
  /** The same for trials of the same trees and commands under the same fingerprint. */
  question: string;
  commit: string;
  tree: string;
  /** The fixtures that it ran under, and the range that was swept. */
  chaos: string[];
  /** Its fixtures only start services. */
  faultFree?: boolean;
  fingerprint: string;
  platform: string;
  scores: Scores;
  /** Some of the tests that it fixed. */
  fixed: string[];
  /** The skill that it was run against. */
  against: string | null;
}

interface Event {
  lesson: string;
  at: string;
  by: Actor;
}

interface Decision extends Event {
  reason: string;
  /** The contrary records that its author knew of. */
  supersedes: string[];
}

export interface Evidence extends Decision {
  kind: "evidence";
  outcome: "proven" | "refuted" | "unproven";
  confidence: number | null;
  trials: TrialDigest[];
  conditions: Conditions;
  signature: Signature;
  /** What a solve's trial will have proven once its patch is applied. It counts only in the store that made it. */
  onceApplied?: { reason: string; confidence: number | null };
}

export interface Promotion extends Decision {
  kind: "promotion";
  conditions: Conditions;
}

export interface Retirement extends Decision {
  kind: "retirement";
  /** Its author erased the lesson's content, and nobody is to send it again. */
  purged: boolean;
}

export type RecordBody =
  | ({ kind: "claim" } & Claim)
  | ({ kind: "proposal" | "review" } & Event)
  | { kind: "diff"; lesson: string; text: string; testFiles: string[] }
  | Evidence
  | Promotion
  | Retirement;

/** A record as it is stored and sent. `id` is the BLAKE3 digest of `text`; a claim's is its lesson's too. */
export interface EncodedRecord {
  id: string;
  lesson: string;
  text: string;
  body: RecordBody;
}

/** A record, and how it came here. */
export interface HeldRecord<Body extends RecordBody = RecordBody> {
  id: string;
  body: Body;
  /** The remote that it came from, or null if it was made here. */
  source: string | null;
  /** The owner of the trusted key that signed it. */
  signer: string | null;
}
