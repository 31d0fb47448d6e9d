import { DojoError } from "../../core/errors.ts";
import { lastLines } from "../../core/words.ts";
import { requireHead } from "../../git/refs.ts";
import { NoSandbox } from "../../reality/sandbox/refusal.ts";
import { excerptOf } from "../../report/excerpt.ts";
import { buildSpec } from "../../trial/build-spec.ts";
import { withContexts } from "../../trial/context.ts";
import type { RunOptions } from "../../trial/spec.ts";
import { type Checkout, withCheckout } from "../../workspace/checkout.ts";

const LONGEST_MS = 120_000;

export interface Preflight {
  /** `needs-outside` where the tests pass only without the sandbox, or there is none. */
  outcome: "passes" | "needs-outside" | "fails" | "unknown";
  detail: string;
}

/** Tries the project's tests in the sandbox, where an agent's trials will run. */
export function preflightSandbox(options: RunOptions): Promise<Preflight> {
  return withCheckout(options.cwd, async (checkout): Promise<Preflight> => {
    const inside = await runOnce(checkout, true, options);
    if (inside.outcome !== "fails") return inside;
    const outside = await runOnce(checkout, false, options);
    return { ...inside, outcome: outside.outcome === "passes" ? "needs-outside" : "fails" };
  }).catch((error: unknown) => {
    if (!(error instanceof DojoError) || error.code === "interrupted") throw error;
    return error instanceof NoSandbox
      ? { outcome: "needs-outside", detail: `${error.message}\n${error.remedy}` }
      : { outcome: "unknown", detail: error.message };
  });
}

async function runOnce(checkout: Checkout, sandbox: boolean, options: RunOptions): Promise<Preflight> {
  const { tree } = checkout.snapshot;
  const arm = { label: "working tree", tree, commit: requireHead(checkout.repository) };
  const arms = { baseline: arm, candidate: arm, diff: { files: [], folders: [] } };
  const spec = await buildSpec(checkout, arms, { seed: 0, rivals: 1, foundTests: [], sandbox, timeoutMs: LONGEST_MS });
  return withContexts(
    checkout,
    [spec],
    options,
    async ([
      {
        context: { realityPair, redact },
      },
    ]) => {
      options.onProgress?.({ activity: `trying the tests ${sandbox ? "in" : "outside"} the sandbox` });
      const { command, folder, timeoutMs } = spec.inputs;
      const { exitCode, timedOut, output } = await realityPair.run("new", tree, { command, folder, timeoutMs });
      if (timedOut) return { outcome: "unknown", detail: "They take over 2 minutes." };
      return exitCode === 0
        ? { outcome: "passes", detail: "" }
        : { outcome: "fails", detail: lastLines(excerptOf(await redact(output)), 6) };
    },
  );
}
