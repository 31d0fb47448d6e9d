import type { Ending } from "../core/solve.ts";
import type { Budget } from "./budget.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { AgentReality, Ports } from "./ports.ts";
import type { Trace } from "./trace.ts";

/** One proposer's turn at a task. */
export interface Assignment {
  actor: string;
  prompt: string;
  reality: AgentReality;
  budget: Budget;
  trace: Trace;
  ports: Ports;
  signal: AbortSignal;
  checkpoints: Pick<Checkpoints, "touched" | "follow">;
}

export interface Proposer {
  givingUp: string;
  /** It resolves when it is interrupted too, so that its work can be kept. */
  work(assignment: Assignment): Promise<Ending & { log?: string }>;
}
