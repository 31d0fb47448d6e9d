import type { Claim, Lesson, LessonStatus } from "../core/lesson.ts";
import type { Evidence, HeldRecord, Promotion, RecordBody, Retirement } from "../core/records.ts";

export type Proof = HeldRecord<Evidence | Promotion>;
type Objection = HeldRecord<Evidence | Retirement>;

/** What a lesson's records add up to, whatever their order. Staleness is no part of it, since that depends on the checkout. */
export interface RecordedStatus {
  status: Exclude<LessonStatus, "stale">;
  reason: string;
  /** The proofs that count here, oldest first. */
  proofs: Proof[];
  /** The refutations and retirements in force. */
  objections: Objection[];
}

export const MOST_SUPERSEDED = 1000;

const PURGED: Claim = {
  insight: "(purged)",
  scope: [],
  watch: [],
  chaos: [],
  folder: "",
  avoid: null,
  prefer: null,
  check: null,
  given: null,
  skill: null,
  fix: null,
};

export function ofKind<Kind extends RecordBody["kind"]>(records: readonly HeldRecord[], kind: Kind) {
  return records.filter((record): record is HeldRecord<RecordBody & { kind: Kind }> => record.body.kind === kind);
}

/** Made here, or signed by a trusted key. */
export function isTrusted({ source, signer }: HeldRecord): boolean {
  return source === null || signer !== null;
}

export function isProof(record: HeldRecord): record is Proof {
  const { body } = record;
  return body.kind === "promotion" || (body.kind === "evidence" && body.outcome === "proven");
}

function isObjection(record: HeldRecord): record is Objection {
  const { body } = record;
  return body.kind === "retirement" || (body.kind === "evidence" && body.outcome === "refuted");
}

export function inTimeOrder<T extends HeldRecord>(records: readonly T[]): T[] {
  const keyOf = ({ id, body }: HeldRecord): string =>
    `${"at" in body ? body.at : ""} ${body.kind === "proposal" ? "" : id}`;
  return records.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

/**
 * An objection counts whoever made it, since it only withholds advice. It is lifted only by a trusted proof that names
 * it, and a retirement only by a person's.
 */
export function statusFromRecords(unsorted: readonly HeldRecord[]): RecordedStatus {
  const records = inTimeOrder(unsorted);
  const [claimed, raised] = [records.filter(isProof), records.filter(isObjection)];
  const trusted = claimed.filter(isTrusted);
  const lifts = ({ body }: Proof, objection: Objection): boolean =>
    body.supersedes.includes(objection.id) && (body.kind === "promotion" || objection.body.kind === "evidence");
  const objections = raised.filter((objection) => !trusted.some((proof) => lifts(proof, objection)));
  const withdrawn = new Set(raised.flatMap(({ body }) => body.supersedes));
  const proofs = objections.length > 0 ? [] : trusted.filter(({ id }) => !withdrawn.has(id));
  const withStatus = (status: RecordedStatus["status"], reason: string): RecordedStatus => ({
    status,
    reason,
    proofs,
    objections,
  });

  const retirement = objections.findLast(({ body }) => body.kind === "retirement");
  const [refutation, proof] = [objections.at(-1), proofs.at(-1)];
  if (retirement) return withStatus("retired", retirement.body.reason);
  // Someone has proven it since, so it is worth verifying.
  const isDisputed = objections.every((objection) => claimed.some((proof) => lifts(proof, objection)));
  if (refutation && !isDisputed) return withStatus("refuted", refutation.body.reason);
  if (proof) return withStatus("proven", proof.body.reason);
  const attempt = ofKind(records, "evidence").findLast(({ source }) => source === null)?.body.reason;
  if (claimed.length > 0 || !records.some(({ source }) => source === null))
    return withStatus("imported", attempt ?? "it has not been verified here, and no trusted key has signed it");
  return withStatus("candidate", attempt ?? "no trial has been run");
}

/** The records that a new decision must name in order to prevail. */
export function contraryTo(
  decision: Evidence["outcome"] | "promotion" | "retirement",
  records: readonly HeldRecord[],
): string[] {
  const contrary = {
    proven: (record: HeldRecord) => isObjection(record) && record.body.kind === "evidence",
    promotion: isObjection,
    refuted: isProof,
    retirement: isProof,
    unproven: () => false,
  }[decision];
  return inTimeOrder(records.filter(contrary))
    .slice(-MOST_SUPERSEDED)
    .map(({ id }) => id);
}

/** The lesson as its records tell it. Undefined where they lack its claim, unless a tombstone explains that. */
export function lessonOf(
  id: string,
  records: readonly HeldRecord[],
  recorded = statusFromRecords(records),
): Lesson | undefined {
  const { status, reason, proofs } = recorded;
  const claim = ofKind(records, "claim")[0]?.body;
  if (claim === undefined && !ofKind(records, "retirement").some(({ body }) => body.purged)) return undefined;
  const { insight, scope, avoid, prefer, check, given, folder, watch, chaos, skill, fix } = claim ?? PURGED;
  const trialProofs = ofKind(proofs, "evidence").map(({ body }) => body);
  const confidences = trialProofs.flatMap(({ confidence }) => confidence ?? []);
  const [first] = trialProofs;
  const since = (first ?? proofs[0]?.body)?.at;
  const isRead = (record: HeldRecord): boolean =>
    isTrusted(record) && record.body.kind !== "evidence" && "by" in record.body && record.body.by.kind === "person";
  return {
    id,
    status: claim ? status : "retired",
    insight,
    scope,
    avoid,
    prefer,
    confidence: confidences.length > 0 ? Math.max(...confidences) : null,
    trials: [
      ...new Set(inTimeOrder(ofKind(records, "evidence")).flatMap(({ body }) => body.trials.map((trial) => trial.id))),
    ],
    reason,
    check,
    given,
    folder,
    watch,
    chaos,
    skill,
    fix,
    basis:
      since === undefined
        ? null
        : { at: since, trial: first?.trials[0]?.id ?? null, pairs: first?.trials[0]?.pairs ?? 0 },
    reviewed: records.some(isRead),
    underFaults: chaos.length > 0 && !first?.trials[0]?.faultFree,
    drift: [],
  };
}
