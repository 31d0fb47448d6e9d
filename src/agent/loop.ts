import { settleAll } from "../core/settle-all.ts";
import type { Proposal, SolveSpec, StopReason } from "../core/solve.ts";
import { type Brief, briefText, type FailedAttempt } from "./brief.ts";
import { Budget } from "./budget.ts";
import { Checkpoints } from "./checkpoints.ts";
import type { Judged, Ports } from "./ports.ts";
import type { Proposer } from "./proposer.ts";
import { proposalsIn, type Trace, usedIn } from "./trace.ts";

const NO_CHANGE: Judged = {
  trial: null,
  verdict: null,
  outcome: "lost",
  feedback: "No file was changed, so there was nothing to test.",
};
const REPEATED = "the same patch as before, ";
const OUT_OF_BUDGET: readonly StopReason[] = ["turns", "tokens", "time"];

export interface SolveContext {
  solveSpec: SolveSpec;
  brief: Omit<Brief, "failures" | "givingUp">;
  /** From earlier solves of the same task. */
  remembered: readonly FailedAttempt[];
  proposer: Proposer;
  trace: Trace;
  ports: Ports;
  signal: AbortSignal;
}

/** Proposes, judges and retries. All that it knows is in the trace, so after a crash it goes on from where that ends. */
export async function runSolveLoop(context: SolveContext): Promise<StopReason> {
  const { solveSpec, trace, signal } = context;
  const proposals = (): Proposal[] => proposalsIn(trace.steps, solveSpec.base.tree);
  for (let attempt = 1; attempt <= solveSpec.attempts; attempt++) {
    const actors = Array.from({ length: solveSpec.candidates }, (_, at) => `${attempt}.${at + 1}`);
    const own = (): Proposal[] => proposals().filter(({ actor }) => actors.includes(actor));
    const unfinished = actors.filter(
      (actor) => (own().find((each) => each.actor === actor)?.stop ?? "interrupted") === "interrupted",
    );
    // Made anew, so that the time of judging is not spent from it.
    const budget = new Budget(solveSpec.allowance, usedIn(trace.steps));
    const exhausted = own().length === 0 ? budget.exhausted() : undefined;
    if (exhausted) return exhausted;
    if (unfinished.length > 0) {
      const prompt = await promptFor(
        context,
        proposals().filter(({ outcome }) => outcome !== "unjudged"),
      );
      await settleAll(unfinished.map((actor) => propose(context, actor, prompt, budget.share(1 / unfinished.length))));
    }
    if (signal.aborted) return "interrupted";
    await judge(
      context,
      proposals(),
      own().filter(({ outcome }) => outcome === "unjudged"),
    );

    const ended = own();
    if (ended.some(({ outcome }) => outcome === "won")) return "solved";
    // One that failed after some work, as on a turn limit of its own, may do better next time.
    const isFinal = ({ stop, tree }: Proposal): boolean =>
      stop === "gave_up" || OUT_OF_BUDGET.includes(stop) || (stop === "failed" && tree === null);
    if (ended[0] && ended.every(isFinal)) return ended[0].stop;
  }
  return "attempts";
}

async function promptFor(
  { brief, remembered, proposer, ports, solveSpec }: SolveContext,
  judged: readonly Proposal[],
): Promise<string> {
  const failures = await Promise.all(
    judged.map(async ({ tree, feedback }) => ({
      feedback,
      patch: tree === null ? "" : `${await ports.patchBetween(solveSpec.base.tree, tree)}`,
    })),
  );
  return briefText({ ...brief, failures: [...remembered, ...failures], givingUp: proposer.givingUp });
}

function propose(
  { solveSpec, proposer, trace, ports, signal }: SolveContext,
  actor: string,
  prompt: string,
  budget: Budget,
): Promise<void> {
  const start = proposalsIn(trace.of(actor), solveSpec.base.tree)[0]?.tree ?? solveSpec.base.tree;
  return ports.withReality(start, async (reality) => {
    const startedAt = Date.now();
    const checkpoints = new Checkpoints(actor, reality.snapshot, trace, start);
    const resumed =
      start === solveSpec.base.tree ? "" : "\n\nYou were interrupted. The files hold your changes so far.";
    if (trace.count(actor) === 0) await trace.add(actor, { type: "prompt", text: prompt });
    try {
      const { log = "", ...ending } = await proposer.work({
        actor,
        prompt: prompt + resumed,
        reality,
        budget,
        trace,
        ports,
        signal,
        checkpoints,
      });
      await trace.add(actor, {
        type: "proposal",
        ...ending,
        log,
        tree: await checkpoints.finish(),
        latencyMs: Date.now() - startedAt,
      });
    } catch (error) {
      await trace.add(actor, { type: "checkpoint", tree: await checkpoints.finish() });
      throw error;
    }
  });
}

async function judge(
  { ports, trace }: SolveContext,
  all: readonly Proposal[],
  fresh: readonly Proposal[],
): Promise<void> {
  const known = new Map<string | null, Judged>([[null, NO_CHANGE]]);
  for (const { tree, trial, verdict, outcome, feedback } of all) {
    // An unsettled question gains from being asked again.
    if (tree !== null && outcome !== "unjudged" && verdict !== "inconclusive")
      known.set(tree, {
        trial,
        verdict,
        outcome,
        feedback: REPEATED + feedback.replace(REPEATED, ""),
      });
  }
  const trees = [
    ...new Map(
      fresh.flatMap(({ actor, tree }) => (tree === null || known.has(tree) ? [] : [[tree, { actor, tree }] as const])),
    ).values(),
  ];
  const tried = new Set(all.flatMap(({ tree }) => tree ?? [])).size;
  const results = trees.length === 0 ? [] : await ports.judge(trees, tried);
  for (const [at, { tree }] of trees.entries()) known.set(tree, results[at] ?? NO_CHANGE);
  for (const { actor, tree } of fresh) await trace.add(actor, { type: "verdict", ...(known.get(tree) ?? NO_CHANGE) });
}
