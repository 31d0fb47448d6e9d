import { isUnsandboxed } from "../config/user.ts";
import { DojoError } from "../core/errors.ts";
import type { RankedResult } from "../core/result.ts";
import { findRepository, mainCheckoutOf } from "../git/repository.ts";
import { readAt } from "../guard/judge.ts";
import { disposablePlace, placeOf } from "../guard/place.ts";
import { NoSandbox } from "../reality/sandbox/refusal.ts";
import { commandLine } from "../shell/quote.ts";
import { type RunOptions, resolveCommands, type TrialSpec } from "../trial/spec.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { askForApproval, guardLine } from "./guard.ts";
import { OpenRepositories } from "./hook/open-repositories.ts";
import { runTrial, type TrialRequest } from "./run-trial.ts";

/** Whether what an agent supplies runs in the sandbox. Only the user's own settings can say no. */
export async function sandboxesAgents(cwd: string): Promise<boolean> {
  const repository = await findRepository(cwd);
  return !isUnsandboxed(mainCheckoutOf(repository) ?? repository.root);
}

/** A trial that an agent asks for from outside its own client's guard and sandbox. */
export async function runAgentTrial(request: TrialRequest): Promise<RankedResult> {
  const sandbox = await sandboxesAgents(request.cwd);
  const vet = (checkout: Checkout, spec: TrialSpec): Promise<void> => guardTrial(checkout, spec, request);
  return runTrial({ ...request, sandbox, forAgent: true, vet, vetBuild: guardBuild }).catch((error: unknown) => {
    if (!(error instanceof NoSandbox)) throw error;
    throw new DojoError(
      error.code,
      error.message,
      `Ask the user to mend this, or to run \`dojo connect --no-sandbox\`. Tell them: ${error.remedy}`,
    );
  });
}

/** A build that Dojo adds is guarded as the project's own command is. */
export const guardBuild: NonNullable<RunOptions["vetBuild"]> = async (checkout, spec, build) => {
  const inputs = { ...spec.inputs, ...build };
  const resolved = await resolveCommands(checkout, inputs, [inputs.candidate.tree]);
  await guardTrial(checkout, { ...spec, inputs, resolved, uncommitted: [], fixtures: undefined }, {});
};

/** The agent's own command passes the guard, and so does each script or setting that its patch has changed. */
export async function guardTrial(
  checkout: Checkout,
  spec: TrialSpec,
  { command }: Pick<TrialRequest, "command">,
): Promise<void> {
  const { inputs, resolved, settings, uncommitted, fixtures } = spec;
  const { root } = checkout.repository;
  const own =
    command === undefined && !uncommitted.includes("command")
      ? (await resolveCommands(checkout, inputs, [inputs.baseline.tree])).lines
      : [];
  const setup = uncommitted.includes("setup") ? [commandLine(settings.setup ?? "")] : [];
  const declared = uncommitted.includes("services") ? (settings.services ?? []) : [];
  const heldOut = uncommitted.includes("holdout") ? (settings.holdout ?? []) : [];
  const openRepositories = new OpenRepositories();
  try {
    for (const line of new Set([
      ...resolved.lines.filter((each) => !own.includes(each)),
      ...setup,
      ...declared.flatMap(({ start, ready_command }) => [start ?? [], ready_command ?? []].flat()),
      ...heldOut,
      ...(fixtures?.lines ?? []),
    ])) {
      const real = placeOf(`${root}/${inputs.folder}`, { forAgent: true });
      // With no sandbox, a full path may lead out of the reality to the user's own work.
      const namesCheckout = (): boolean =>
        readAt(line, real).commands.some(({ args }) => args.some(({ text }) => text.includes(root)));
      const place = !inputs.sandbox && namesCheckout() ? real : disposablePlace(real.cwd, root, { forAgent: true });
      const guarded = await guardLine(line, place, openRepositories, true);
      if (guarded.decision === "deny" || guarded.decision === "ask")
        throw new DojoError(
          "guarded",
          `The guard stopped this trial. ${await askForApproval(line, place, guarded)}`,
          "Nothing was run.",
        );
    }
  } finally {
    openRepositories.close();
  }
}
