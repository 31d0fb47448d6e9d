import type { SolveRequest } from "../app/solve/solve.ts";
import { REQUIRABLE } from "../core/solve.ts";
import type { Flags } from "./flags.ts";
import { trialRequestOf } from "./trial-command.ts";

const MOST_CANDIDATES = 16;

export function solveChoicesOf(
  flags: Flags,
  timeFlag: string,
): Omit<SolveRequest, "task"> & Required<Pick<SolveRequest, "limits">> {
  const { baseline, command, chaos, metric, timeoutMs, ignoreExisting } = trialRequestOf(flags);
  const limits = {
    turns: flags.integer("turns", 1, 100_000),
    tokens: flags.integer("tokens", 1, 1e12),
    timeMs: flags.durationMs(timeFlag),
  };
  return {
    ...{ baseline, command, chaos, metric, timeoutMs, ignoreExisting },
    agent: flags.text("agent"),
    model: {
      name: flags.text("model"),
      url: flags.text("model-url"),
      provider: flags.choice("provider", ["openai", "anthropic"]),
    },
    require: flags.choice("require", REQUIRABLE),
    attempts: flags.integer("attempts", 1, 100),
    candidates: flags.integer("candidates", 1, MOST_CANDIDATES),
    sandbox: flags.toggle("sandbox"),
    limits: Object.fromEntries(Object.entries(limits).filter(([, value]) => value !== undefined)),
  };
}
