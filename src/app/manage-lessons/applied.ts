import type { Evidence, HeldRecord } from "../../core/records.ts";
import { record } from "../../lesson/record-index.ts";
import { contraryTo, inTimeOrder, isProof, isTrusted, ofKind } from "../../lesson/status.ts";
import { patchCandidates } from "../../store/lessons.ts";
import type { Store } from "../../store/open.ts";
import { recordsOf } from "../../store/records.ts";

/** Proves each solve's lesson whose patch the checkout now holds, however it came there. No test is run. */
export async function proveAppliedLessons(store: Store, root: string): Promise<void> {
  for (const { id, fix } of patchCandidates(store)) {
    const records = recordsOf(store, id);
    const awaiting = awaitingPatch(records);
    if (!fix || !awaiting) continue;
    if (!(await (await import("./diff.ts")).holdsFix(store, root, fix, records))) continue;
    const { onceApplied, ...evidence } = awaiting;
    const at = new Date().toISOString();
    record(store, [{ ...evidence, ...onceApplied, at, outcome: "proven", supersedes: contraryTo("proven", records) }]);
  }
}

/** The evidence that will prove a lesson once its patch is applied. */
export function awaitingPatch(records: readonly HeldRecord[]): Evidence | undefined {
  if (records.some((each) => isProof(each) && isTrusted(each))) return undefined;
  return inTimeOrder(ofKind(records, "evidence")).findLast(({ body, source }) => source === null && body.onceApplied)
    ?.body;
}

/** A proof, held back until the patch that it is about is applied. */
export function untilApplied(proof: Evidence, trial: string): Evidence {
  const { reason, confidence } = proof;
  return {
    ...proof,
    outcome: "unproven",
    reason: `its patch has not been applied: \`dojo apply ${trial}\` applies it, and proves the lesson`,
    confidence: null,
    supersedes: [],
    onceApplied: { reason, confidence },
  };
}
