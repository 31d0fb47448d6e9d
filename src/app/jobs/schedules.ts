import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DojoError, explain } from "../../core/errors.ts";
import type { ScheduleView } from "../../core/job.ts";
import type { Actor } from "../../core/records.ts";
import { suggest } from "../../core/suggest.ts";
import { homeOf } from "../../git/locate.ts";
import { findRepository, type Repository } from "../../git/repository.ts";
import { type Lock, tryLockFile } from "../../process/lock.ts";
import { quote } from "../../shell/quote.ts";
import { type Consent, requireConsent, requirePerson } from "../manage-lessons/actor.ts";
import { withJobRegistry } from "./manage.ts";
import { readSchedules, type Scheduled } from "./read-schedules.ts";
import { startCommandJob } from "./start.ts";

const TICK_MS = 1000;

export async function listSchedules(cwd: string): Promise<ScheduleView[]> {
  return readSchedules((await findRepository(cwd)).root).map(viewOf);
}

export async function approveSchedule(
  cwd: string,
  name: string,
  approved: boolean,
  by: Actor | undefined,
  consent: Consent,
): Promise<ScheduleView> {
  requirePerson(by, "approve or revoke a schedule");
  const schedules = readSchedules((await findRepository(cwd)).root).filter(({ origin }) => origin === "repository");
  const schedule = schedules.find((each) => each.name === name);
  if (schedule === undefined)
    throw new DojoError(
      "usage",
      `This repository has no schedule "${name}".`,
      schedules.length > 0
        ? suggest(
            name,
            schedules.map((each) => each.name),
          )
        : "It has none.",
    );
  const facts = { runs: `dojo ${schedule.run}`, at: schedule.cron };
  if (approved) await requireConsent(consent, "Let `dojo serve` run this with your access?", facts);
  schedule.setApproved(approved);
  return viewOf({ ...schedule, approved });
}

/** Starts each approved schedule's job when it is due, until the function that it returns is called. Settings are read anew each time. */
export function keepSchedules(repository: Repository, onMessage: (text: string) => void): () => void {
  const { root } = repository;
  const locks = join(homeOf(repository), "locks");
  mkdirSync(locks, { recursive: true });
  const told = new Set<string>();
  const tellOnce = (text: string): unknown => told.has(text) || (told.add(text) && onMessage(text));
  const tellFailure = (error: unknown): unknown => tellOnce(`${explain(error).message} ${explain(error).hint}`);
  let lock: Lock | undefined;
  let since = new Date();
  const tick = async (): Promise<void> => {
    const [from, now] = [since, new Date()];
    since = now;
    // Of several servers on one repository, one keeps the schedules.
    lock ??= tryLockFile(join(locks, "schedules"));
    for (const { name, args, approved, nextAfter } of lock ? readSchedules(root) : []) {
      if (!approved)
        tellOnce(
          `The schedule "${name}" came with the repository, and does not run until you approve it: dojo schedule approve ${quote(name)}`,
        );
      if (!approved || (nextAfter(from) ?? Number.POSITIVE_INFINITY) > now) continue;
      if (await withJobRegistry(root, async (registry) => registry.isRunning(name))) continue;
      // One that cannot start must not cost the others their turn.
      await startCommandJob(root, args, name).catch(tellFailure);
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const loop = async (): Promise<void> => {
    await tick().catch(tellFailure);
    timer = timer && setTimeout(loop, TICK_MS);
  };
  timer = setTimeout(loop, 0);
  return () => {
    clearTimeout(timer);
    timer = undefined;
    lock?.close();
  };
}

function viewOf({ name, cron, run, origin, approved, next }: Scheduled): ScheduleView {
  return { name, cron, run, origin, approved, next: approved ? next : null };
}
