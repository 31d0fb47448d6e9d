import { DojoError } from "../core/errors.ts";
import type { Actor } from "../core/records.ts";
import { type ApprovalRequest, grant, waitingRequests } from "../reflex/approvals.ts";
import { checkCommand } from "./guard.ts";
import { type Consent, requireConsent, requirePerson } from "./manage-lessons/actor.ts";

/** Lets one stopped command through, once and within the hour. It takes the request's code, or the command itself. */
export async function approve(
  cwd: string,
  typed: string,
  by: Actor | undefined,
  consent: Consent,
): Promise<ApprovalRequest> {
  requirePerson(by, "approve a command");
  const request = await requestFor(cwd, typed);
  const { command, place, reason } = request;
  await requireConsent(consent, "Let it run once?", { command, in: place, stopped: reason });
  grant(request.code);
  return request;
}

async function requestFor(cwd: string, typed: string): Promise<ApprovalRequest> {
  const isCode = /^[0-9a-f]{4,12}$/.test(typed);
  const guarded = isCode ? undefined : await checkCommand(cwd, typed, false);
  if (guarded && guarded.approval === undefined) {
    throw guarded.decision === "deny"
      ? new DojoError("usage", `No approval lifts this: ${guarded.reason}`, "If you mean it, run it yourself.")
      : new DojoError("usage", "The guard does not stop that command.", "It needs no approval.");
  }
  const [request, other] = waitingRequests().filter(({ code }) => code.startsWith(guarded?.approval ?? typed));
  if (request && !other) return request;
  throw new DojoError(
    "usage",
    request ? `"${typed}" fits several requests.` : `No request has the code "${typed}". A request lasts an hour.`,
    "`dojo approve` lists those that wait.",
  );
}
