import { DojoError } from "../core/errors.ts";
import type { Command, TrialResult } from "../core/result.ts";
import { requireHead } from "../git/refs.ts";
import { diffTrees } from "../git/trees.ts";
import { worktreeOf } from "../git/worktrees.ts";
import { REDACTED } from "../process/redact.ts";
import { commandLine } from "../shell/quote.ts";
import { namedOrLatestTrial, type StoredTrial } from "../store/trials.ts";
import { displacesUsualCommand } from "../trial/build-spec.ts";
import { runSpecs } from "../trial/run.ts";
import { type RunOptions, resolveCommands, settingsFor, type TrialSpec } from "../trial/spec.ts";
import { heldOutChecks } from "../trial/stages/held-out-checks.ts";
import { type Checkout, withCheckout } from "../workspace/checkout.ts";
import { realStore } from "../workspace/workspace.ts";
import { requireTrees } from "./history.ts";
import { callingAgent, requirePerson } from "./manage-lessons/actor.ts";

export interface ReplayRequest extends RunOptions {
  id?: string;
  command?: Command;
  sandbox?: boolean;
}

/** Runs a trial again on the same trees with the same seeds, in today's environment. It adds no evidence. */
export function replayTrial(request: ReplayRequest): Promise<TrialResult> {
  return withCheckout(request.cwd, async (checkout) => {
    const original = namedOrLatestTrial(realStore(checkout), request.id, worktreeOf(checkout.repository));
    return runSpecs(checkout, [{ ...(await reopen(checkout, original, request)), replayOf: original }], request);
  });
}

/** A stored trial's spec, ready to be run again. */
export async function reopen(checkout: Checkout, original: StoredTrial, request: ReplayRequest): Promise<TrialSpec> {
  const { objectStore, reader, repository } = checkout;
  const { baseline, candidate, cells, contest } = original.question;
  const command = request.command ?? original.question.command;
  // A lesson's commands reach real state only when someone says so each time.
  const sandbox = request.sandbox ?? (original.question.sandbox || contest !== undefined);
  if (contest && !sandbox) requirePerson(callingAgent(), "run a lesson's commands outside the sandbox");
  // Declared services that held a secret were not stored whole, so today's setting stands for them.
  const stored = original.question.services;
  const services = JSON.stringify(stored ?? []).includes(REDACTED) ? undefined : stored;
  const inputs = { ...original.question, command, sandbox, services };
  if (JSON.stringify([contest?.reset, inputs.chaos]).includes(REDACTED)) {
    const message = "That trial's reset or fixture held a secret, which was not stored.";
    throw new DojoError("no_command", message, "Run the command that made it again.");
  }
  if (commandLine(command).includes(REDACTED)) {
    throw new DojoError(
      "no_command",
      "That trial's command held a secret, which was not stored.",
      "Type it again at the end: -- COMMAND",
    );
  }
  await requireTrees(objectStore, original, Object.values(cells));
  // The trees are what is run. A commit that has been pruned since only gave the reality its history.
  for (const arm of [baseline, candidate]) if (!(await reader.object(arm.commit))) arm.commit = requireHead(repository);
  const found = await settingsFor(checkout, baseline.tree);
  return {
    ...found,
    inputs,
    diff: await diffTrees(objectStore, baseline.tree, candidate.tree),
    resolved: await resolveCommands(checkout, inputs, [baseline.tree, candidate.tree]),
    overruled: [],
    heldOut: heldOutChecks(found.settings.holdout ?? [], repository),
    displacesUsual: await displacesUsualCommand(checkout, found, inputs),
  };
}
