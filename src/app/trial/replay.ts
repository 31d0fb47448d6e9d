import { DojoError } from "../../core/errors.ts";
import type { Command, TrialResult } from "../../core/result.ts";
import { requireHead } from "../../git/refs.ts";
import { diffTrees } from "../../git/trees.ts";
import { REDACTED } from "../../process/redact.ts";
import { commandLine } from "../../shell/quote.ts";
import { findTrial } from "../../store/trials.ts";
import { requireTrees } from "../history.ts";
import { anatomyOf, type RunOptions, settingsFor } from "./case.ts";
import { withCheckout } from "./checkout.ts";
import { experiment } from "./experiment.ts";

export interface ReplayRequest extends RunOptions {
  id?: string;
  command?: Command;
}

/** Runs a trial again on the same trees with the same seeds, in today's environment. It adds no evidence. */
export function replayTrial(request: ReplayRequest): Promise<TrialResult> {
  return withCheckout(request.cwd, async (checkout) => {
    const { vault, reader, repository } = checkout;
    const original = findTrial(checkout.store, request.id);
    const { baseline, candidate, cells, folder } = original.question;
    const command = request.command ?? original.question.command;
    if (commandLine(command).includes(REDACTED)) {
      const hint = `Type it again: dojo replay ${original.id} -- COMMAND`;
      throw new DojoError("no_command", "That trial's command held a secret, which was not stored.", hint);
    }
    await requireTrees(vault, original, Object.values(cells));
    // The trees are what is replayed. A commit that has been pruned since only gave the reality its history.
    for (const arm of [baseline, candidate])
      if (!(await reader.object(arm.commit))) arm.commit = requireHead(repository);
    const replayed = {
      question: { ...original.question, command },
      diff: await diffTrees(vault, baseline.tree, candidate.tree),
      anatomy: await anatomyOf(checkout, command, folder, [baseline.tree, candidate.tree]),
      ...(await settingsFor(checkout, baseline.tree)),
      overruled: [],
    };
    return experiment(checkout, replayed, request, original);
  });
}
