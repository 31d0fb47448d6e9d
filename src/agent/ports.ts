import type { Action, Reply } from "../clients/client.ts";
import type { Verdict } from "../core/result.ts";
import type { BoundedRun } from "../process/bounded.ts";
import type { ToolProcess } from "./tool-process/client.ts";

// What the loop needs of the rest of Dojo.

/** A proposer's own reality. Unlike a trial's, it keeps its changes from one command to the next. */
export interface AgentReality {
  root: string;
  /** The tree that was staged. */
  start: string;
  /** The base, with what has been changed here. */
  snapshot(): Promise<string>;
  /** For an outside agent, which is not confined. */
  runAgent(line: string, prompt: string, timeoutMs: number): Promise<BoundedRun>;
  /** For the built-in proposer. */
  withToolProcess<T>(timeoutMs: number, use: (toolProcess: ToolProcess) => Promise<T>): Promise<T>;
}

export interface Judged {
  trial: string | null;
  verdict: Verdict | null;
  outcome: "won" | "held" | "lost";
  feedback: string;
}

export interface ActionOutcome {
  failed: boolean;
  output: string;
}

export interface LessonSource {
  /** The guard's word on an action that is about to be taken. */
  before(actor: string, action: Action): Promise<Reply>;
  /** The lessons that an action has called for, and the folders that it has touched. */
  after(actor: string, action: Action, outcome: ActionOutcome): Promise<{ advice: string; folders: string[] }>;
  /** The actor's old turns have been summarised, so what it was told in them may be told again. */
  forget(actor: string): void;
  /** The lessons for a task, as text. */
  lessonsFor(task: string): Promise<string>;
  /** Lessons and past trials. */
  search(text: string): Promise<string>;
  skills(): { name: string; about: string; text: string }[];
}

export interface Ports {
  withReality<T>(tree: string, use: (reality: AgentReality) => Promise<T>): Promise<T>;
  /** In fresh realities. `tried` is how many patches have been chosen among, these included. */
  judge(trees: readonly { actor: string; tree: string }[], tried: number, signal?: AbortSignal): Promise<Judged[]>;
  patchBetween(from: string, to: string): Promise<Buffer>;
  lessonSource: LessonSource;
}
