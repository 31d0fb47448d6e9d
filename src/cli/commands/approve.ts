import { approve } from "../../app/approve.ts";
import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { waitingRequests } from "../../reflex/approvals.ts";
import { oneLine } from "../../report/paint.ts";
import { consentFrom } from "../consent.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function run(flags: Flags): Promise<number> {
  if (flags.all("code").length + flags.all("--").length === 0) {
    print(
      flags,
      waitingRequests(),
      (requests) =>
        requests.map(({ code, command, place }) => oneLine(`${code}  ${command}  (in ${place})`)).join("\n") ||
        "No command waits for approval.",
    );
    return 0;
  }
  const request = await approve(process.cwd(), flags.line("code"), callingAgent(), consentFrom(flags));
  print(flags, request, () => "Approved. It may run once, within the hour.");
  return 0;
}
