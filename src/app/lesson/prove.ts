import { parseSettings } from "../../config/parse.ts";
import { SETTINGS_PATH } from "../../config/paths.ts";
import type { Claim, Lesson } from "../../core/lesson.ts";
import type { Attempt } from "../../core/provenance.ts";
import type { Actor, Conditions, Evidence, HeldRecord, RecordBody, TrialDigest } from "../../core/records.ts";
import type { TrialResult } from "../../core/result.ts";
import { filesOf } from "../../git/reader.ts";
import { Today } from "../../lesson/conditions.ts";
import { findLesson, record } from "../../lesson/ledger.ts";
import { localPathPattern, withoutLocalPaths } from "../../lesson/privacy.ts";
import { signatureOf } from "../../lesson/signature.ts";
import { contraryTo, isProof, isTrusted, lessonOf, ofKind } from "../../lesson/standing.ts";
import { type Background, digestOf, type Weighing, weigh } from "../../lesson/weigh.ts";
import { usualCommand } from "../../runners/usual-command.ts";
import { commandLine } from "../../shell/quote.ts";
import { recordsOf } from "../../store/records.ts";
import { whyPrivate } from "../../sync/outbox.ts";
import { redactorFor } from "../secrets.ts";
import type { Bench } from "./bench.ts";
import { challenge } from "./succession.ts";

/** One attempt to prove a claim. */
export interface Proving {
  id: string;
  claim: Claim;
  conditions: Conditions;
  /** Runs a trial with so many first pairs. */
  run(repeat: number): Promise<TrialResult>;
  /** Only one trial is to be had. */
  once?: boolean;
  /** The records of a claim that is being added. They are written together with the evidence. */
  alongWith?: RecordBody[];
}

/** Runs the trials, weighs them, and records what they showed. */
export async function prove(
  bench: Bench,
  { id, claim, conditions, run, once, alongWith = [] }: Proving,
): Promise<Attempt> {
  const { store, repository } = bench.checkout;
  const records = recordsOf(store, id);
  const assess = (): Promise<Lesson> => new Today(repository.root, store).assess(findLesson(store, id));
  const before = lessonOf(id, records) && (await assess());
  const background = await backgroundOf(
    bench,
    claim,
    records,
    conditions,
    alongWith.length > 0 ? bench.options.by : undefined,
  );

  const results: [TrialResult, ...TrialResult[]] = [await run(1)];
  let weighing: Weighing = weigh(results, background);
  if (weighing.morePairs && !once) {
    results.push(await run(weighing.morePairs));
    weighing = weigh(results, background);
  }
  const succession = weighing.outcome === "proven" && claim.skill ? await challenge(bench, id, claim) : undefined;
  const { outcome, reason } = succession?.defeat
    ? { outcome: "unproven" as const, reason: succession.defeat }
    : weighing;

  const travelling = (text: string): string => withoutLocalPaths(text, repository.root);
  const [latest = results[0]] = results.slice(-1);
  const trials = [...results.toReversed().map((result) => digestOf(result)), ...(succession?.duels ?? [])];
  const evidence: Evidence = {
    kind: "evidence",
    lesson: id,
    at: new Date().toISOString(),
    by: bench.options.by,
    outcome,
    reason: travelling(reason),
    confidence: outcome === "proven" ? latest.confidence : null,
    trials: trials.map((trial) => ({ ...trial, fixed: trial.fixed.map(travelling) })),
    conditions,
    signature: signatureOf(latest.excerpt?.cell.startsWith("old") ? latest.excerpt.text : ""),
    supersedes: contraryTo(outcome, records),
  };
  const isCounted = once && background.earlier.some((trial) => trial.id === latest.id);
  record(store, [...alongWith, ...(isCounted ? [] : [evidence]), ...(succession?.retirements ?? [])]);

  const privately = whyPrivate(claim, localPathPattern(repository.root), redactorFor(repository.root));
  const notices = [
    ...(privately ? [`\`dojo sync\` will not share this lesson: ${privately}.`] : []),
    ...(outcome === "proven" ? [] : remedies(latest)),
  ];
  return {
    ...(await assess()),
    outcome,
    finding: reason,
    was: before?.status ?? null,
    drifted: before?.drift ?? [],
    notices,
  };
}

async function backgroundOf(
  bench: Bench,
  claim: Claim,
  records: readonly HeldRecord[],
  now: Conditions,
  proposer: Actor | undefined,
): Promise<Background> {
  const proofs = records.filter(isProof);
  const trialsOf = (some: readonly HeldRecord[]): TrialDigest[] =>
    ofKind(some, "evidence").flatMap(({ body }) => body.trials.filter(({ against }) => against === null));
  // A person adopts an agent's check by adding the same claim, or by promoting it.
  const adopters = [...ofKind(records, "proposal"), ...ofKind(records, "promotion")].map(({ body }) => body.by);
  const isAgents = ![...adopters, proposer].some((actor) => actor?.kind === "person");
  const missing = proofs.some(isTrusted)
    ? []
    : Object.keys(proofs.at(-1)?.body.conditions.files ?? {}).filter((path) => !now.files[path]);
  const sandboxed = trialsOf(proofs).map((trial) => trial.sandboxed);
  const neededOutside = bench.options.sandbox && proofs.length > 0 && !sandboxed.includes(true);
  return {
    earlier: trialsOf(records),
    wasProven: proofs.some(isTrusted),
    wasClaimedProven: proofs.length > 0,
    doubtfulCheck: isAgents && !(await isListedCheck(bench, claim)),
    excuse:
      missing.length > 0
        ? `${missing[0]} is not in this checkout`
        : neededOutside
          ? "it has never been proven in the sandbox"
          : undefined,
  };
}

/** The project's own test command is a check that no agent chose. */
async function isListedCheck({ checkout }: Bench, { check, fix, folder }: Claim): Promise<boolean> {
  const committed = filesOf(checkout.reader, checkout.repository.head ?? "");
  const { checks = [], command } = parseSettings(await committed.text(SETTINGS_PATH), "in HEAD");
  const usual = command ?? (await usualCommand(checkout.repository.root, folder, [committed]))?.command;
  return [...checks, ...(fix && usual ? [commandLine(usual)] : [])].includes(check ?? fix?.command ?? "");
}

function remedies({ sandbox, contest, scores, excerpt }: TrialResult): string[] {
  const preferFails = scores !== undefined && scores.prefer.failed > 0;
  const cause =
    preferFails && excerpt?.cell === "new/new" ? [`prefer's run ended with: ${excerpt.text.split("\n").at(-1)}`] : [];
  if (sandbox && preferFails)
    return [
      ...cause,
      "The sandbox has no network, .env or secrets. To reach real state, add --no-sandbox and a --reset command.",
    ];
  const mayLinger =
    !sandbox && contest?.reset === null && scores !== undefined && scores.avoid.failed < scores.avoid.runs;
  return [...cause, ...(mayLinger ? ["If one run leaves outside state for the next, give a --reset command."] : [])];
}
