import { sandboxesAgents } from "../../app/agent-trial.ts";
import { describeProposal, proposeServicesIn } from "../../app/check-services.ts";
import { type Connection, connectClients } from "../../app/connect/connect.ts";
import { type Preflight, preflightSandbox } from "../../app/connect/preflight.ts";
import { chooseSandbox } from "../../app/connect/sandbox-choice.ts";
import { callingAgent, requirePerson } from "../../app/manage-lessons/actor.ts";
import { CLIENTS } from "../../core/clients.ts";
import { harmless, type Paint } from "../../report/paint.ts";
import { ask } from "../consent.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";
import { withProgress } from "../trial-command.ts";

const DONE = { create: "created", update: "updated", delete: "deleted" };
const FINDINGS: Record<Preflight["outcome"], string> = {
  passes: "The tests pass in the sandbox, where an agent's trials will run.",
  "needs-outside": "The tests cannot run in the sandbox, where an agent's trials run.",
  fails: "The tests fail both in the sandbox and outside it, so it is not known whether the sandbox suits them.",
  unknown: "The tests were not tried in the sandbox to their end.",
};

export async function run(flags: Flags): Promise<number> {
  const cwd = process.cwd();
  const [remove, dryRun, chosen] = [flags.isOn("remove"), flags.isOn("dry-run"), flags.toggle("sandbox")];
  if (remove || chosen === false)
    requirePerson(callingAgent(), remove ? "disconnect the guard" : "turn the sandbox off");
  const clients = await connectClients({ cwd, client: flags.choice("client", CLIENTS), remove, dryRun });
  if (chosen !== undefined && !dryRun) await chooseSandbox(cwd, chosen);
  const tries = !remove && !dryRun && flags.toggle("test") !== false && (await sandboxesAgents(cwd));
  const tests = tries ? await withProgress(flags, preflightSandbox) : null;
  const sandboxed = await sandboxesAgents(cwd);
  const mayOffer = tests?.outcome === "needs-outside";
  const proposal = remove ? null : await proposeServicesIn(cwd);
  const notes = [
    tests && harmless([FINDINGS[tests.outcome], tests.detail].filter(Boolean).join("\n").replaceAll("\n", "\n  | ")),
    proposal && harmless(describeProposal(proposal)),
    mayOffer && "To let agents' trials in this repository run with all of your own access: dojo connect --no-sandbox",
    !sandboxed && "Agents' trials in this repository run with no sandbox. To undo that: dojo connect --sandbox",
  ];
  print(
    flags,
    { clients, dryRun, sandboxed, tests, proposal },
    (_, paint) =>
      [...clients.map((each) => render(each, dryRun, paint)), notes.filter(Boolean).join("\n")]
        .filter(Boolean)
        .join("\n\n") || "No client is connected here.",
  );
  const canAsk = process.stdin.isTTY && flags.format() === "text" && callingAgent() === undefined;
  if (mayOffer && canAsk && /^y/i.test(await ask("Do that now? [y/N] "))) await chooseSandbox(cwd, false);
  return 0;
}

function render({ title, changes, trustStep }: Connection, dryRun: boolean, paint: Paint): string {
  const lines = changes.map(({ path, action }) => `${dryRun ? `would ${action}` : DONE[action]} ${path}`);
  return [
    paint("bold", title),
    ...(lines.length > 0 ? lines : ["nothing to change"]),
    ...(trustStep ? [`${paint("yellow", "left to do:")} ${trustStep}`] : []),
  ].join("\n  ");
}
