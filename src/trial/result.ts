import { CELLS, type Cell } from "../core/cells.ts";
import type { Arm, Fingerprint, FingerprintedArm, Notice, TestLists, TrialResult, Verdict } from "../core/result.ts";
import { WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";
import { testEditOf } from "../crossing/test-edit.ts";
import { describeDrift } from "../fingerprint/fingerprint.ts";
import type { Redact } from "../process/redact.ts";
import { excerptOf } from "../report/excerpt.ts";
import { commandLine } from "../shell/quote.ts";
import type { StoredTrial } from "../store/trials.ts";
import { gridOf } from "../verdict/grid.ts";
import type { Judgement } from "../verdict/judge.ts";
import { nameTests } from "../verdict/test-names.ts";
import { type TrialState, uncrossedTests } from "../verdict/trial-state.ts";
import type { PreparedTrial } from "./context.ts";
import type { TrialRecord } from "./record.ts";
import type { CellFailure } from "./run-cell.ts";

/** Whose failure explains each verdict best. */
const TELLING: Partial<Record<Verdict, [Cell, keyof TestLists]>> = {
  regressed: ["new/new", "broken"],
  review: ["new/old", "edited"],
  improved: ["old/new", "fixed"],
};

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
    confidence,
    newCode,
    metric,
    tests: nameTests(judgement.tests, commandLine(inputs.command)),
    pairs: state.pairs.length,
    isolation: realityPair.isolation,
    baseline: fingerprinted(inputs.baseline, environments.baseline),
    candidate: fingerprinted(inputs.candidate, environments.candidate),
    grid: gridOf(state),
    excerpt: await explain(state, judgement, parts.failures, redact),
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

/** The message of the first test that decided the verdict, else the telling part of a failing log. */
async function explain(
  state: TrialState,
  { verdict, tests }: Judgement,
  failures: ReadonlyMap<string, CellFailure>,
  redact: Redact,
): Promise<TrialResult["excerpt"]> {
  const [preferred, list] = TELLING[verdict] ?? ["new/new", "stillFailing"];
  const cell = [preferred, ...(verdict === "regressed" ? [] : CELLS)].find((each) => failures.has(state.cells[each]));
  const visible = tests[list].filter((test) => test.kind !== "held-out");
  const failure = cell && failures.get(state.cells[cell]);
  if (!cell || !failure || verdict === "unchanged" || (visible.length === 0 && verdict !== "inconclusive")) return null;
  const [test = WHOLE_COMMAND] = visible;
  const message = failure.messages.get(test) ?? failure.messages.get(wholeUnit(test.unit));
  const text = message === undefined ? excerptOf(failure.log) : excerptOf(await redact(message), "start");
  return text === "" ? null : { cell, text };
}
