import { checkCommand } from "../../app/guard.ts";
import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { oneLine, type Style } from "../../report/paint.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

const OUTCOMES: Record<"allow" | "advise" | "ask" | "deny", [exitCode: number, Style]> = {
  allow: [0, "green"],
  advise: [0, "cyan"],
  ask: [3, "yellow"],
  deny: [1, "red"],
};

export async function run(flags: Flags): Promise<number> {
  // An agent that only asks would use up the approval that its real call needs.
  const { decision, reason, rule, approval, lesson } = await checkCommand(
    process.cwd(),
    flags.line("command"),
    callingAgent() === undefined,
  );
  const [exitCode, style] = OUTCOMES[decision];
  print(
    flags,
    { decision, reason, rule, approval, lesson: lesson?.id, prefer: lesson?.prefer },
    (_, paint) => `${paint(style, decision)}  ${oneLine(reason)}`,
  );
  return exitCode;
}
