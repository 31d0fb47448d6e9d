import { approveSchedule, listSchedules } from "../../app/jobs/schedules.ts";
import { callingAgent } from "../../app/manage-lessons/actor.ts";
import { renderSchedule } from "../../report/jobs.ts";
import { consentFrom } from "../consent.ts";
import type { Flags } from "../flags.ts";
import { print } from "../output.ts";

export async function list(flags: Flags): Promise<number> {
  print(
    flags,
    await listSchedules(process.cwd()),
    (schedules, paint) =>
      schedules.map((each) => renderSchedule(each, paint)).join("\n") ||
      "No schedule is set. Add a [[schedules]] table with a name, cron and run to .hardknock/config.toml.",
  );
  return 0;
}

export const approve = (flags: Flags): Promise<number> => decide(flags, true);
export const revoke = (flags: Flags): Promise<number> => decide(flags, false);

async function decide(flags: Flags, approved: boolean): Promise<number> {
  print(
    flags,
    await approveSchedule(process.cwd(), flags.text("name") ?? "", approved, callingAgent(), consentFrom(flags)),
    renderSchedule,
  );
  return 0;
}
