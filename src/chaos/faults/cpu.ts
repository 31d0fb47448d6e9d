import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import * as z from "zod/mini";
import { whole } from "../../config/values.ts";
import { faultKind } from "./kind.ts";

const MOST_WORKERS = 64;
/** Each busy process ends when the fault injector does, even if that is killed. */
const SPIN = 'while kill -0 "$1"; do n=0; while [ $n -lt 20000 ]; do n=$((n + 1)); done; done';

/** Busy processes that compete with the run. */
export const cpu = faultKind({
  schema: z.strictObject({ workers: z.optional(whole(0, MOST_WORKERS)) }),
  describe: ({ workers }) =>
    `${workers === undefined ? "two busy processes a core" : `${workers} busy processes`} compete for the processor`,
  inject({ workers = Math.min(MOST_WORKERS, 2 * availableParallelism()) }, injector, trigger) {
    injector.meanwhile.push(() => {
      for (let n = 0; n < workers; n++)
        spawn("/bin/sh", ["-c", SPIN, "dojo", `${process.pid}`], { stdio: "ignore" }).on("spawn", () => trigger.fire());
    });
  },
});
