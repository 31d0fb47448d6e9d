import { parseSettings } from "../../config/parse.ts";
import { SETTINGS_PATH } from "../../config/paths.ts";
import type { Claim } from "../../core/lesson.ts";
import type { Actor, HeldRecord, TrialDigest } from "../../core/records.ts";
import { usualCommand } from "../../ecosystems/usual-command.ts";
import { filesOf } from "../../git/reader.ts";
import { isProof, isTrusted, ofKind } from "../../lesson/status.ts";
import type { PriorEvidence } from "../../lesson/weigh-evidence.ts";
import { commandLine } from "../../shell/quote.ts";
import type { Checkout } from "../../workspace/checkout.ts";

export async function priorEvidenceOf(
  checkout: Checkout,
  claim: Claim,
  records: readonly HeldRecord[],
  proposer: Actor | undefined,
): Promise<PriorEvidence> {
  const proofs = records.filter(isProof);
  // A person adopts an agent's check by adding the same claim, or by promoting it.
  const adopters = [...ofKind(records, "proposal"), ...ofKind(records, "promotion")].map(({ body }) => body.by);
  const isAgents = ![...adopters, proposer].some((actor) => actor?.kind === "person");
  return {
    earlier: trialsIn(records),
    wasProven: proofs.some(isTrusted),
    wasClaimedProven: proofs.length > 0,
    doubtfulCheck: isAgents && !(await isListedCheck(checkout, claim)),
  };
}

/** The trials of the claim itself, each once, and not those against another version of a skill. */
export function trialsIn(records: readonly HeldRecord[]): TrialDigest[] {
  const cited = ofKind(records, "evidence").flatMap(({ body }) =>
    body.trials.filter(({ against }) => against === null),
  );
  return [...new Map(cited.map((trial) => [trial.id, trial])).values()];
}

/** The project's own test command is a check that no agent chose. */
async function isListedCheck({ reader, repository }: Checkout, { check, fix, folder }: Claim): Promise<boolean> {
  const committed = filesOf(reader, repository.head ?? "");
  const { checks = [], command } = parseSettings(await committed.text(SETTINGS_PATH), "in HEAD");
  const usual = command ?? (await usualCommand(repository.root, folder, [committed]))?.command;
  return [...checks, ...(fix && usual ? [commandLine(usual)] : [])].includes(check ?? fix?.command ?? "");
}
