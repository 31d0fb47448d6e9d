import { type Paint, painterFor } from "../report/paint.ts";
import type { Flags } from "./flags.ts";

export function print<T>(flags: Flags, result: T, render: (result: T, paint: Paint) => string): void {
  const text = flags.format() === "json" ? JSON.stringify(result, null, 2) : render(result, painterFor(process.stdout));
  process.stdout.write(`${text}\n`);
}

/** A patch that is piped or saved is for `git apply`, so nothing in it is masked or decoded. */
export function wantsExactPatch(flags: Flags): boolean {
  return flags.format() !== "json" && !process.stdout.isTTY;
}
