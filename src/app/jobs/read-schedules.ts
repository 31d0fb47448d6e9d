import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Cron } from "croner";
import { checkoutSettings } from "../../config/load.ts";
import { SETTINGS_PATH } from "../../config/paths.ts";
import type { Schedule } from "../../config/settings.ts";
import { userSettings, userSettingsPath } from "../../config/user.ts";
import { digest } from "../../core/digest.ts";
import { DojoError, messageOf } from "../../core/errors.ts";
import { remove } from "../../core/files.ts";
import { userConfigFolder } from "../../core/home.ts";
import type { ScheduleView } from "../../core/job.ts";
import { readAsTyped } from "../../shell/read.ts";

/** What can run with nobody there. None of them decides for a person. */
const UNATTENDED = ["trial", "solve", "eval", "lesson verify", "sync", "context", "gc", "doctor"];

export interface Scheduled extends ScheduleView {
  /** For `dojo`. */
  args: string[];
  nextAfter(time: Date): Date | null;
  setApproved(approved: boolean): void;
}

export function readSchedules(root: string): Scheduled[] {
  const schedules = [
    ...(userSettings().schedules ?? []).map((each) => scheduled(each, "user", root)),
    ...(checkoutSettings(root).schedules ?? []).map((each) => scheduled(each, "repository", root)),
  ];
  const twice = schedules.find(({ name }, at) => schedules.findIndex((other) => other.name === name) !== at);
  if (twice) throw new DojoError("bad_settings", `Two schedules are named "${twice.name}".`, "Rename one.");
  return schedules;
}

/** What follows two dashes is the command under trial. */
export function endOfFlags(args: readonly string[]): number {
  return args.includes("--") ? args.indexOf("--") : args.length;
}

function scheduled({ name, cron, run, timezone }: Schedule, origin: ScheduleView["origin"], root: string): Scheduled {
  const refuse = (problem: string, hint: string): DojoError =>
    new DojoError(
      "bad_settings",
      `${origin === "user" ? userSettingsPath() : SETTINGS_PATH}: the schedule "${name}" ${problem}.`,
      hint,
    );
  const [command, ...more] = readAsTyped(`dojo ${run.trim().replace(/^dojo\s+/, "")}`);
  const args = command?.args.map(({ text }) => text) ?? [];
  if (
    more.length > 0 ||
    command?.redirects.length ||
    !UNATTENDED.some((start) => start.split(" ").every((word, at) => args[at] === word))
  )
    throw refuse(`cannot run "${run}"`, `It runs one of Dojo's commands, with no shell: ${UNATTENDED.join(", ")}.`);
  if (args.slice(0, endOfFlags(args)).includes("--background"))
    throw refuse("runs as a job already", "Leave out --background.");
  try {
    new Intl.DateTimeFormat("en", { timeZone: timezone });
  } catch {
    throw refuse(`names the unknown timezone "${timezone}"`, 'Write it as a region and a city, such as "Europe/Oslo".');
  }
  let nextAfter: Scheduled["nextAfter"];
  try {
    if (cron.includes(":")) throw new Error("that is a time, not a pattern");
    const timer = new Cron(cron, { timezone });
    nextAfter = (time) => timer.nextRun(time);
    nextAfter(new Date());
  } catch (error) {
    throw refuse(
      `has no time to run: ${messageOf(error).replace(/^CronPattern: |\.$/g, "")}`,
      'Write cron = "0 3 * * *" for 03:00 each night.',
    );
  }
  // An approval is of these very words in this very checkout, and is kept where no repository can write.
  const mark = join(userConfigFolder(), "schedules", digest(JSON.stringify([root, name, cron, timezone, run])));
  const setApproved = (approved: boolean): void => {
    mkdirSync(join(mark, ".."), { recursive: true });
    if (approved) writeFileSync(mark, `${root}\n${name}\n`);
    else remove(mark);
  };
  return {
    name,
    cron,
    run,
    origin,
    args,
    nextAfter,
    setApproved,
    approved: origin === "user" || existsSync(mark),
    next: nextAfter(new Date())?.toISOString() ?? null,
  };
}
