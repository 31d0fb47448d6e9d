import { spawnSync } from "node:child_process";
import { existsSync, realpathSync, renameSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { text } from "../../config/values.ts";
import { shortDigest } from "../../core/digest.ts";
import { parseDurationMs } from "../../core/duration.ts";
import { listFolder } from "../../core/files.ts";
import { which } from "../../process/which.ts";
import { cannotInject, faultKind } from "./kind.ts";

const FARTHEST_MS = 50 * 365 * 86_400_000;
const OFFSET = "a time of up to 50 years with its sign, such as +400d or -2h";
const TOLERANCE_SECONDS = 5;
/** libfaketime 0.9.10 spoils a sleep until a moment of the monotonic clock, which is how Python sleeps from 3.11. */
const MEND_PYTHON_SLEEP = `
import select, time
class Sleep:
    def __call__(self, seconds, wait=select.select):
        wait((), (), (), seconds)
time.sleep = Sleep()
`;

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
  inject({ offset }, injector, trigger) {
    const seconds = offsetSeconds(offset);
    const unavailable = cannotInject("shifting the clock needs libfaketime on Linux", "Install the faketime package.");
    const library = findLibrary();
    if (library === undefined) throw unavailable;
    const shifted: NodeJS.ProcessEnv = {
      LD_PRELOAD: [library, injector.env.LD_PRELOAD].filter(Boolean).join(":"),
      FAKETIME: `${seconds < 0 ? "" : "+"}${seconds}`,
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      // Left on, it makes a thread that waits with a timeout spin.
      FAKETIME_FORCE_MONOTONIC_FIX: "0",
      DOJO_PYTHON_CODE: MEND_PYTHON_SLEEP,
      FAKETIME_DISABLE_SHM: "1",
      NO_FAKE_STAT: "1",
    };
    shifted.FAKETIME_SHARED = adoptSharedMemory(shifted, sharedNameOf(injector.request.scratch));
    const seen = Number(spawnSync("date", ["+%s"], { env: { ...process.env, ...shifted }, encoding: "utf8" }).stdout);
    if (!(Math.abs(seen - seconds - Date.now() / 1000) < TOLERANCE_SECONDS)) throw unavailable;
    Object.assign(injector.env, shifted);
    if (seconds !== 0) trigger.fire();
  },
  leftovers: (scratch) => ["sem.", ""].map((kind) => `/dev/shm/${kind}${sharedNameOf(scratch)}`),
});

function sharedNameOf(scratch: string): string {
  return `dojo-clock-${shortDigest(scratch)}`;
}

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
 * Unless it knows FAKETIME_DISABLE_SHM, the library makes shared memory in each process that inherits none, and leaves
 * it behind unless that process exits tidily. So one lot is made for the whole run, under a name that Dojo knows.
 */
function adoptSharedMemory(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const { stdout } = spawnSync("/bin/sh", ["-c", 'echo "$FAKETIME_SHARED"; kill -KILL $$'], { env, encoding: "utf8" });
  const [, semaphore, memory] = /^\/(\w+) \/(\w+)$/m.exec(stdout ?? "") ?? [];
  if (memory === undefined) return undefined;
  renameSync(`/dev/shm/sem.${semaphore}`, `/dev/shm/sem.${name}`);
  renameSync(`/dev/shm/${memory}`, `/dev/shm/${name}`);
  return `/${name} /${name}`;
}
