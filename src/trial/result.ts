import type { Arm, Fingerprint, FingerprintedArm, Notice, TrialResult } from "../core/result.ts";
import { testEditOf } from "../crossing/test-edit.ts";
import { describeDrift } from "../fingerprint/fingerprint.ts";
import { commandLine } from "../shell/quote.ts";
import type { StoredTrial } from "../store/trials.ts";
import { gridOf } from "../verdict/grid.ts";
import type { Judgement } from "../verdict/judge.ts";
import { nameTests } from "../verdict/test-names.ts";
import { type TrialState, uncrossedTests } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import { explainVerdict } from "./explain.ts";
import type { TrialRecord } from "./record.ts";
import type { CellFailure } from "./run-cell.ts";

interface ResultParts {
  state: TrialState;
  judgement: Judgement;
  record: TrialRecord;
  failures: ReadonlyMap<string, CellFailure>;
  notices: readonly Notice[];
  /** Those that concern every rival. */
  sharedNotices: readonly Notice[];
}

/** A judged trial, as every face shows it and the store keeps it. */
export async function resultOf({ spec, context }: PreparedTrial, parts: ResultParts): Promise<TrialResult> {
  const { state, judgement, record } = parts;
  const { checkout, realityPair, redact } = context;
  const { inputs, environments } = record;
  const { verdict, reason, confidence, newCode, metric } = judgement;
  const { replayOf } = spec;
  const { old, new: now } = realityPair.realities;
  const edited = judgement.tests.edited.map(({ unit }) => unit);
  const edit =
    verdict === "review"
      ? await testEditOf(checkout.objectStore, { cells: inputs.cells, unsplitFiles: state.unsplitFiles }, edited)
      : null;
  return {
    id: record.id,
    ...inputs,
    verdict,
    reason,
    reasonCode: judgement.rule,
    confidence,
    newCode,
    metric,
    tests: nameTests(judgement.tests, commandLine(inputs.command)),
    pairs: state.pairs.length,
    isolation: realityPair.isolation,
    baseline: fingerprinted(inputs.baseline, environments.baseline),
    candidate: fingerprinted(inputs.candidate, environments.candidate),
    grid: gridOf(state),
    steps: [],
    excerpt: await explainVerdict(state, judgement, parts.failures, redact),
    testEdit: edit && (await redact.diff(edit)),
    uncrossed: uncrossedTests(state),
    diffSize: record.diffSize,
    notices: [...parts.notices, ...realityPair.notices, ...context.fallbacks.notices, ...parts.sharedNotices],
    kept: context.options.keep ? { baseline: old.slot.root, candidate: now.slot.root } : null,
    recorded: checkout.recorded,
    replay: replayOf
      ? { of: replayOf.id, verdict: replayOf.result?.verdict ?? null, drift: driftSince(replayOf, environments) }
      : null,
    startedAt: checkout.startedAt.toISOString(),
    durationMs: Date.now() - checkout.startedAt.getTime(),
  };
}

export function fingerprinted(arm: Arm, { digest, parts }: Fingerprint): FingerprintedArm {
  return { ...arm, fingerprint: digest, environment: parts };
}

function driftSince({ environments: before }: StoredTrial, now: StoredTrial["environments"]): string[] {
  const arms = ["baseline", "candidate"] as const;
  return [...new Set(arms.flatMap((arm) => describeDrift(before[arm].parts, now[arm].parts)))];
}
