import type { Allowance, Proposal, Step, StepBody } from "../core/solve.ts";
import type { Redact } from "../process/redact.ts";
import type { Store } from "../store/open.ts";
import { addStep, stepsOf } from "../store/solves.ts";

/** A solve's steps, each saved as it happens. */
export class Trace {
  readonly steps: Step[];
  readonly #counts = new Map<string, number>();
  #saving: Promise<void> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly solve: string,
    private readonly redact: Redact,
    private readonly onStep: (step: Step) => void,
  ) {
    this.steps = stepsOf(store, solve);
    for (const { actor } of this.steps) this.#counts.set(actor, this.count(actor) + 1);
  }

  /** Resolves once it is saved. Steps are saved in the order in which they were added. */
  add(actor: string, body: StepBody): Promise<void> {
    const step = { ...body, actor, at: new Date().toISOString() };
    this.steps.push(step);
    this.#counts.set(actor, this.count(actor) + 1);
    this.onStep(step);
    this.#saving = this.#saving.then(async () => addStep(this.store, this.solve, (await this.#redacted(step)) as Step));
    return this.#saving;
  }

  count(actor: string): number {
    return this.#counts.get(actor) ?? 0;
  }

  of(actor: string): Step[] {
    return this.steps.filter((step) => step.actor === actor);
  }

  async #redacted(value: unknown, key = ""): Promise<unknown> {
    if (typeof value === "string")
      return /^(?:text|input|output|message|said|log|feedback)$/.test(key) ? this.redact(value) : value;
    if (Array.isArray(value)) return Promise.all(value.map((each) => this.#redacted(each)));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      await Promise.all(Object.entries(value).map(async ([name, each]) => [name, await this.#redacted(each, name)])),
    );
  }
}

/** The time between a crash and its resumption does not count. */
export function usedIn(steps: readonly Step[]): Allowance {
  const used = { turns: 0, tokens: 0, timeMs: 0 };
  const proposed = new Set(steps.flatMap((step) => (step.type === "proposal" ? [step.actor] : [])));
  for (const step of steps) {
    if (step.type === "model") used.turns++;
    if ("inputTokens" in step) used.tokens += step.inputTokens + step.outputTokens;
    if ("latencyMs" in step && /^\d+\.1$/.test(step.actor) && (step.type === "proposal" || !proposed.has(step.actor)))
      used.timeMs += step.latencyMs;
  }
  return used;
}

export function proposalsIn(steps: readonly Step[], baseTree: string): Proposal[] {
  const proposals = new Map<string, Proposal>();
  for (const step of steps) {
    const { actor } = step;
    const known = proposals.get(actor);
    const unjudged = (tree: string) => ({
      actor,
      tree: tree === baseTree ? null : tree,
      trial: null,
      verdict: null,
      outcome: "unjudged" as const,
      feedback: "",
    });
    if (actor.split(".").length > 2) continue;
    if (step.type === "checkpoint") proposals.set(actor, { ...unjudged(step.tree), stop: "interrupted", said: "" });
    if (step.type === "proposal") proposals.set(actor, { ...unjudged(step.tree), stop: step.stop, said: step.said });
    if (step.type === "verdict" && known)
      proposals.set(actor, {
        ...known,
        trial: step.trial,
        verdict: step.verdict,
        outcome: step.outcome,
        feedback: step.feedback,
      });
  }
  return [...proposals.values()].sort((a, b) => a.actor.localeCompare(b.actor, "en", { numeric: true }));
}
