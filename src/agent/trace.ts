import { isObject, parseShallowObject } from "../core/json.ts";
import type { Proposal, SolveLimits, Step, StepBody } from "../core/solve.ts";
import { REDACTED, type Redact } from "../process/redact.ts";
import { isSecret } from "../process/secrets.ts";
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
    this.#saving = this.#saving.then(async () =>
      addStep(this.store, this.solve, (await redacted(this.redact, step)) as Step),
    );
    return this.#saving;
  }

  count(actor: string): number {
    return this.#counts.get(actor) ?? 0;
  }

  of(actor: string): Step[] {
    return this.steps.filter((step) => step.actor === actor);
  }
}

async function redacted(redact: Redact, value: unknown, key = ""): Promise<unknown> {
  if (typeof value !== "string") return mapValues(value, (each, name) => redacted(redact, each, name));
  const object = key === "input" || key === "output" ? parseShallowObject(value) : undefined;
  if (object) return JSON.stringify(await redactedWholly(redact, object));
  return /^(?:text|input|output|message|said|log|feedback)$/.test(key) ? redact(value) : value;
}

/** JSON's escapes would hide a secret from the patterns, and a mask that swallowed one would spoil the JSON. */
async function redactedWholly(redact: Redact, value: unknown, key = ""): Promise<unknown> {
  if (typeof value !== "string") return mapValues(value, (each, name) => redactedWholly(redact, each, name));
  return isSecret(key, "") ? REDACTED : redact(value);
}

async function mapValues(value: unknown, map: (each: unknown, key: string) => Promise<unknown>): Promise<unknown> {
  if (Array.isArray(value)) return Promise.all(value.map((each) => map(each, "")));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    await Promise.all(Object.entries(value).map(async ([key, each]) => [key, await map(each, key)])),
  );
}

/** Time is that of each attempt's slowest proposer. Judging does not count, nor the wait after a crash. */
export function usedIn(steps: readonly Step[]): SolveLimits {
  const used = { turns: 0, tokens: 0, timeMs: 0 };
  const clocks = new Map<string, { endedMs: number; sinceMs: number }>();
  for (const step of steps) {
    if (step.type === "model") used.turns++;
    if ("inputTokens" in step) used.tokens += step.inputTokens + step.outputTokens;
    if (!("latencyMs" in step) || isSubAgent(step.actor)) continue;
    const { endedMs = 0, sinceMs = 0 } = clocks.get(step.actor) ?? {};
    // A proposal's time holds that of its steps.
    clocks.set(
      step.actor,
      step.type === "proposal"
        ? { endedMs: endedMs + step.latencyMs, sinceMs: 0 }
        : { endedMs, sinceMs: sinceMs + step.latencyMs },
    );
  }
  const slowest = new Map<number, number>();
  for (const [actor, { endedMs, sinceMs }] of clocks) {
    const attempt = Number.parseInt(actor, 10);
    slowest.set(attempt, Math.max(slowest.get(attempt) ?? 0, endedMs + sinceMs));
  }
  return { ...used, timeMs: Math.round([...slowest.values()].reduce((sum, ms) => sum + ms, 0)) };
}

export function isSubAgent(actor: string): boolean {
  return actor.split(".").length > 2;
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
    if (isSubAgent(actor)) continue;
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
