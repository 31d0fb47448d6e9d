import { whoIsCalling } from "../app/manage-lessons/actor.ts";
import type { ProvingOptions } from "../app/manage-lessons/prover.ts";
import type { Attempt } from "../core/provenance.ts";
import { consentFrom } from "./consent.ts";
import type { Flags } from "./flags.ts";
import { withProgress } from "./trial-command.ts";

const EXIT_CODES: Record<Attempt["outcome"], number> = { proven: 0, refuted: 1, unproven: 3, skipped: 3 };

export async function proving<T>(flags: Flags, run: (options: ProvingOptions) => Promise<T>): Promise<T> {
  const choices = {
    by: await whoIsCalling(process.cwd()),
    sandbox: flags.toggle("sandbox") ?? true,
    reset: flags.text("reset"),
    timeoutMs: flags.durationMs("timeout"),
  };
  return withProgress(flags, (options, clearProgress) =>
    run({ ...options, ...choices, consent: consentFrom(flags, clearProgress) }),
  );
}

export function exitCodeOf(attempts: readonly Attempt[]): number {
  const codes = attempts.map(({ outcome }) => EXIT_CODES[outcome]);
  return codes.includes(1) ? 1 : Math.max(0, ...codes);
}
