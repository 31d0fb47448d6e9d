import { DojoError } from "../../core/errors.ts";
import type { Attempt } from "../../core/provenance.ts";
import type { RecordBody } from "../../core/records.ts";
import type { TrialResult } from "../../core/result.ts";
import { worktreeOf } from "../../git/worktrees.ts";
import { encodeRecord, LARGEST_RECORD_BYTES } from "../../lesson/encode-record.ts";
import { REDACTED, type Redact } from "../../process/redact.ts";
import { namedOrLatestTrial, type StoredTrial } from "../../store/trials.ts";
import { redactorForHistory } from "../../workspace/past-secrets.ts";
import { redactorFor } from "../../workspace/secrets.ts";
import { requireTrees } from "../history.ts";
import { requirePerson } from "./actor.ts";
import { conditionsOf } from "./conditions.ts";
import { diffOfTrial } from "./diff.ts";
import { claimOf, type LessonDraft, requireSound } from "./draft.ts";
import { fixOf, scopeOfFix } from "./patch.ts";
import { proposalOf } from "./propose.ts";
import { prove } from "./prove.ts";
import { LessonProver, type ProvingOptions } from "./prover.ts";

export interface FromTrial extends Pick<LessonDraft, "insight" | "scope" | "watch"> {
  trial: string;
  /** The piece of code that marks the fault, in place of the one that Dojo would pick. */
  trigger?: string;
  attachDiff?: boolean;
  /** The lesson stays a candidate until the checkout holds the patch. */
  unapplied?: boolean;
}

/** Runs `avoid` against `prefer`, and promotes the lesson if the evidence supports it. */
export function addLesson(draft: LessonDraft, options: ProvingOptions): Promise<Attempt> {
  return LessonProver.use(options, async (prover) => {
    const { checkout } = prover;
    const claim = claimOf(draft, checkout.repository);
    await requireSound(claim, redactorFor(checkout.repository.root));
    const { id, alongWith } = proposalOf(checkout.store, claim, options.by);
    await prover.guard(claim);
    const conditions = await conditionsOf(checkout, claim);
    return prove(prover, { id, claim, conditions, alongWith, ...prover.runsOf(claim) });
  });
}

/** Makes a lesson of a patch trial. Nothing is run. */
export function addLessonFromTrial(
  request: FromTrial,
  { cwd, by, checkIsPersons }: Pick<ProvingOptions, "cwd" | "by" | "checkIsPersons">,
): Promise<Attempt> {
  if (request.attachDiff) requirePerson(by, "choose to share a diff");
  const options = { cwd, by, checkIsPersons, sandbox: true, consent: async () => false };
  return LessonProver.use(options, async (prover) => {
    const { store, objectStore, repository } = prover.checkout;
    const stored = namedOrLatestTrial(store, request.trial, worktreeOf(repository));
    const result = patchResultOf(stored);
    const trees = [result.baseline.tree, result.candidate.tree];
    await requireTrees(objectStore, stored, Object.values(result.cells));
    const redact = await redactorForHistory(store, objectStore);
    const fix = await fixOf(objectStore, result, request.trigger);
    if (fix.trigger) fix.trigger.code = await redact(fix.trigger.code);
    const typed = claimOf(request, repository);
    const claim = {
      ...typed,
      fix,
      chaos: result.storm?.asked ?? [],
      folder: result.folder,
      scope: request.scope?.length ? typed.scope : scopeOfFix(fix),
    };
    await requireSound(claim, redact);

    const { id, alongWith } = proposalOf(store, claim, options.by);
    if (request.attachDiff)
      alongWith.push(await attachment(id, await diffOfTrial(objectStore, result), result.testFiles, redact));
    const conditions = await conditionsOf(prover.checkout, claim, trees);
    // The proof is of the tools that ran it, which may be a worker's.
    const tools = Object.entries(result.candidate.environment.toolchain?.facts ?? {});
    conditions.tools = Object.fromEntries(tools.filter(([, version]) => /^\d/.test(version)));
    const { unapplied } = request;
    return prove(prover, { id, claim, conditions, alongWith, unapplied, once: true, run: async () => result });
  });
}

function patchResultOf({ id, result }: StoredTrial): TrialResult {
  if (result && !result.contest && !result.replay) return result;
  const [fault, hint] = !result
    ? ["did not finish", "Run it again."]
    : result.replay
      ? ["is a replay, which adds no evidence", `Use the original: --from ${result.replay.of}`]
      : ["compared two commands, not a patch", "Give them as --avoid and --prefer."];
  throw new DojoError("bad_lesson", `Trial ${id} ${fault}.`, hint);
}

async function attachment(lesson: string, patch: Buffer, testFiles: string[], redact: Redact): Promise<RecordBody> {
  const body = { kind: "diff", lesson, text: patch.toString(), testFiles } as const;
  const faults = {
    "is larger than 256 kB": Buffer.byteLength(encodeRecord(body).text) > LARGEST_RECORD_BYTES,
    "is not UTF-8": !patch.equals(Buffer.from(body.text)),
    "holds a secret": (await redact(body.text.replaceAll(REDACTED, ""))).includes(REDACTED),
  };
  const fault = Object.entries(faults).find(([, holds]) => holds)?.[0];
  if (fault === undefined) return body;
  throw new DojoError(
    "bad_lesson",
    `The diff cannot be attached: it ${fault}.`,
    "Leave out --attach-diff, or shrink it with `dojo reduce`.",
  );
}
