import type { Action } from "../../clients/client.ts";
import type { JsonObject } from "../../core/json.ts";
import { inFolder, upwardFrom } from "../../core/paths.ts";
import type { Ending } from "../../core/solve.ts";
import type { Budget } from "../budget.ts";
import type { ActionOutcome, AgentReality, Ports } from "../ports.ts";
import type { Assignment } from "../proposer.ts";
import type { ToolProcess } from "../tool-process/client.ts";

/** The first that a folder has is its context. */
const CONTEXT_FILES = ["AGENTS.md", "CLAUDE.md", ".hermes.md"];
const LONGEST_CONTEXT = 12_000;

/** What the model is told. One with an `error` has failed. */
export type ToolOutput = JsonObject;

export interface Subtask {
  goal: string;
  /** Of what is left of the parent's budget. */
  share: number;
  /** The sub-agent's changes become the parent's. */
  keep: boolean;
}

/** What one built-in agent's tools work with. */
export class ToolContext {
  readonly actor: string;
  readonly reality: AgentReality;
  readonly budget: Budget;
  readonly ports: Ports;
  /** The files whose latest write failed. */
  readonly unwritten = new Set<string>();
  /** Set by a tool that ends the work. */
  ending: Ending | undefined;
  #seenFolders = new Set([""]);

  constructor(
    private readonly assignment: Assignment,
    readonly toolProcess: ToolProcess,
    /** Fires when the user interrupts or time runs out. */
    readonly signal: AbortSignal,
    /** The tree that its changes are counted from. */
    readonly start: string,
    readonly delegate: (subtask: Subtask) => Promise<ToolOutput>,
  ) {
    ({ actor: this.actor, reality: this.reality, budget: this.budget, ports: this.ports } = assignment);
  }

  /** Guards an action, takes it, and appends the context and lessons of the folders that it is the first to touch. */
  async act(typed: Action, take: () => Promise<ActionOutcome & { result: ToolOutput }>): Promise<ToolOutput> {
    const { lessonSource } = this.ports;
    // The guard and the lessons know the repository by its own paths.
    const action = JSON.parse(
      JSON.stringify(typed).replaceAll(JSON.stringify(this.reality.root).slice(1, -1), "."),
    ) as Action;
    const before = await lessonSource.before(this.actor, action);
    if (before.stop) return { error: before.stop.reason };
    const { result, ...outcome } = await take();
    if (action.kind !== "read") this.assignment.checkpoints.touched();
    const { advice, folders } = await lessonSource.after(this.actor, action, outcome);
    const context: string[] = [];
    for (const folder of folders.flatMap((each) => upwardFrom(each).reverse())) {
      if (!this.#seenFolders.has(folder) && this.#seenFolders.add(folder)) context.push(await this.contextOf(folder));
    }
    const notes = [before.advice, ...context, advice].filter(Boolean).join("\n\n");
    return notes ? { ...result, _context: notes } : result;
  }

  /** What was told in turns that have been summarised is told again at the next touch. */
  forget(): void {
    this.#seenFolders = new Set([""]);
    this.ports.lessonSource.forget(this.actor);
  }

  async contextOf(folder: string, names = CONTEXT_FILES): Promise<string> {
    for (const path of names.map((name) => inFolder(folder, name))) {
      const { failed, text } = await this.toolProcess.ask({ op: "read", path });
      if (!failed) return `From ${path}:\n${text.slice(0, LONGEST_CONTEXT).trim()}`;
    }
    return "";
  }
}
