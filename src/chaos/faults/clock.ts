import { spawnSync } from "node:child_process";
import { existsSync, realpathSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { shortDigest } from "../../core/digest.ts";
import { parseDurationMs } from "../../core/duration.ts";
import { listFolder } from "../../core/files.ts";
import { which } from "../../process/which.ts";
import { text } from "../values.ts";
import { cannotInject, faultKind } from "./kind.ts";

const FARTHEST_MS = 50 * 365 * 86_400_000;
const OFFSET = "a time of up to 50 years with its sign, such as +400d or -2h";
const TOLERANCE_SECONDS = 5;

function offsetSeconds(offset: string): number {
  const ms = parseDurationMs(offset.replace(/^[+-]/, "")) ?? Number.NaN;
  return ms > FARTHEST_MS ? Number.NaN : Math.round((offset.startsWith("-") ? -ms : ms) / 1000);
}

/** Shifts the wall clock through libfaketime. Timers and file times stay true. */
export const clock = faultKind({
  schema: z.strictObject({
    offset: text(OFFSET).check(z.refine((value) => !Number.isNaN(offsetSeconds(value)), { error: OFFSET })),
  }),
  describe: ({ offset }) => `the clock is off by ${offset}`,
  inject({ offset }, storm, trigger) {
    const seconds = offsetSeconds(offset);
    const unavailable = cannotInject("shifting the clock needs libfaketime on Linux", "Install the faketime package.");
    const library = findLibrary();
    if (library === undefined) throw unavailable;
    const shifted: NodeJS.ProcessEnv = {
      LD_PRELOAD: [library, storm.env.LD_PRELOAD].filter(Boolean).join(":"),
      FAKETIME: `${seconds < 0 ? "" : "+"}${seconds}`,
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      FAKETIME_DISABLE_SHM: "1",
      NO_FAKE_STAT: "1",
    };
    shifted.FAKETIME_SHARED = adoptSharedMemory(shifted, `dojo-clock-${shortDigest(storm.order.scratch)}`);
    const seen = Number(spawnSync("date", ["+%s"], { env: { ...process.env, ...shifted }, encoding: "utf8" }).stdout);
    if (!(Math.abs(seen - seconds - Date.now() / 1000) < TOLERANCE_SECONDS)) throw unavailable;
    Object.assign(storm.env, shifted);
    if (seconds !== 0) trigger.fire();
  },
});

/** The `faketime` program itself stands between a command and its signals, and fails where two namespaces share a pid. */
function findLibrary(): string | undefined {
  const program = which("faketime", "/");
  if (program === undefined) return undefined;
  const prefix = join(realpathSync(program), "../..");
  return ["lib", "lib64", ...listFolder(join(prefix, "lib")).map((name) => `lib/${name}`)]
    .map((folder) => join(prefix, folder, "faketime/libfaketimeMT.so.1"))
    .find(existsSync);
}

/**
 * Unless it knows FAKETIME_DISABLE_SHM, the library makes shared memory in each process that inherits none, and leaves it behind unless that
 * process exits tidily. So one lot is made for the whole run, under a name of ours, and removed with the storm.
 */
function adoptSharedMemory(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const { stdout } = spawnSync("/bin/sh", ["-c", 'echo "$FAKETIME_SHARED"; kill -KILL $$'], { env, encoding: "utf8" });
  const [, semaphore, memory] = /^\/(\w+) \/(\w+)$/m.exec(stdout ?? "") ?? [];
  if (memory === undefined) return undefined;
  for (const [made, own] of [
    [`sem.${semaphore}`, `sem.${name}`],
    [memory, name],
  ]) {
    renameSync(`/dev/shm/${made}`, `/dev/shm/${own}`);
    process.on("exit", () => rmSync(`/dev/shm/${own}`, { force: true }));
  }
  return `/${name} /${name}`;
}
