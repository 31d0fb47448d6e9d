import { spawnSync } from "node:child_process";
import * as z from "zod/mini";
import { parseDurationMs } from "../../core/duration.ts";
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
    // Its own wrapper knows where the library is. The wrapper itself would stand between a program and its signals.
    const library = spawnSync("faketime", ["-m", "-f", "+0", "printenv", "LD_PRELOAD"], {
      encoding: "utf8",
    }).stdout?.trim();
    const shifted = {
      LD_PRELOAD: library,
      FAKETIME: `${seconds < 0 ? "" : "+"}${seconds}`,
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      NO_FAKE_STAT: "1",
    };
    const seen = Number(spawnSync("date", ["+%s"], { env: { ...process.env, ...shifted }, encoding: "utf8" }).stdout);
    if (!library || !(Math.abs(seen - seconds - Date.now() / 1000) < TOLERANCE_SECONDS))
      throw cannotInject("shifting the clock needs libfaketime on Linux", "Install the faketime package.");
    Object.assign(storm.env, shifted);
    if (seconds !== 0) trigger.fire();
  },
});
