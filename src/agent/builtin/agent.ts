import type { LanguageModelV3FunctionTool, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { messageOf } from "../../core/errors.ts";
import { parseShallowObject } from "../../core/json.ts";
import type { Ending, StepBody, ToolCall } from "../../core/solve.ts";
import { listSome } from "../../core/words.ts";
import type { Assignment } from "../proposer.ts";
import { Conversation, tokensOf, user } from "./conversation.ts";
import type { Desk } from "./desk.ts";
import { type Answer, type Model, Refusal } from "./model.ts";
import { callsInText, toolsText } from "./text-calls.ts";
import type { Result, Tool } from "./tools.ts";

const FULL_SHARE = 0.75;
const TURNS_KEPT = 2;
const LONGEST_VALUE = 16_000;
const MOST_CALLS_A_TURN = 32;
const SUMMARISE =
  "Summarise this work on a coding task for whoever goes on with it: what was found, which files were changed and how, what failed, and what is left. Be brief and exact.";

export interface Outfit {
  model: Model;
  /** It never changes, so that the server's cache of the prompt holds. */
  system: string;
  tools: Record<string, Tool>;
  warnAt: readonly number[];
}

/** The model and its tools, in turns, until it is done or something runs out. */
export class Agent {
  readonly #conversation: Conversation;
  readonly #specs: LanguageModelV3FunctionTool[];
  #isTextOnly: boolean;
  /** The server's count of the latest prompt, less Dojo's guess at it. */
  #correction = 0;

  constructor(
    private readonly outfit: Outfit,
    private readonly assignment: Assignment,
    private readonly desk: Desk,
  ) {
    const { trace, actor } = assignment;
    this.#conversation = new Conversation(trace.of(actor));
    this.#specs = Object.entries(outfit.tools).map(([name, { description, inputSchema }]) => ({
      type: "function",
      name,
      description,
      inputSchema,
    }));
    this.#correction = tokensOf(outfit.system.length + JSON.stringify(this.#specs).length);
    this.#isTextOnly = outfit.model.endpoint.callsAsText;
  }

  async run(): Promise<Ending> {
    const { budget, signal } = this.assignment;
    if (this.#conversation.turns.length > 0)
      await this.#note({
        type: "prompt",
        text: "You were interrupted, and your latest changes may be lost. Check the files, and go on.",
      });
    try {
      for (;;) {
        this.desk.signal.throwIfAborted();
        const stop = budget.exhausted(this.#promptTokens() + 1);
        const ending = stop ? { stop, said: "" } : await this.#turn();
        if (ending) return ending;
      }
    } catch (error) {
      if (signal.aborted || this.desk.signal.aborted)
        return { stop: signal.aborted ? "interrupted" : "time", said: "" };
      if (!(error instanceof Refusal)) throw error;
      await this.#note({ type: "error", message: error.message });
      return { stop: "failed", said: error.message };
    }
  }

  async #turn(): Promise<Ending | undefined> {
    const { model, system } = this.outfit;
    const { budget } = this.assignment;
    const canShrink = this.#conversation.turns.length > TURNS_KEPT;
    if (canShrink && this.#promptTokens() > FULL_SHARE * model.endpoint.windowTokens) return this.#summarise();
    const [startedAt, guess] = [Date.now(), this.#promptTokens()];
    let answer: Answer;
    try {
      const prompt = this.#conversation.prompt(this.#isTextOnly ? `${system}\n\n${toolsText(this.#specs)}` : system);
      answer = await this.#ask(prompt, this.#isTextOnly ? [] : this.#specs, guess);
    } catch (error) {
      if (error instanceof Refusal && error.kind === "too-long" && canShrink) return this.#summarise();
      if (!(error instanceof Refusal) || error.kind !== "no-tools" || this.#isTextOnly) throw error;
      this.#isTextOnly = true;
      return undefined;
    }
    const {
      text,
      inputTokens = guess,
      outputTokens = tokensOf(text.length + JSON.stringify(answer.calls).length),
    } = answer;
    this.#correction += inputTokens - guess;
    budget.spend(1, inputTokens + outputTokens);
    const asText = answer.calls.length === 0;
    const calls = (asText ? callsInText(text, budget.used.turns) : answer.calls).slice(0, MOST_CALLS_A_TURN);
    await this.#note({
      type: "model",
      latencyMs: Date.now() - startedAt,
      inputTokens,
      outputTokens,
      text,
      calls,
      asText,
    });
    for (const call of calls) if (!this.desk.signal.aborted && !this.desk.ending) await this.#use(call);
    return calls.length > 0 ? this.desk.ending : this.#finish(text);
  }

  async #finish(said: string): Promise<Ending | undefined> {
    const unwritten = [...this.desk.unwritten];
    if (unwritten.length === 0) return { stop: "done", said };
    this.desk.unwritten.clear();
    await this.#note({
      type: "prompt",
      text: `Your last edit of ${listSome(unwritten)} did not happen. Make it, or say again that you are done.`,
    });
    return undefined;
  }

  async #use(call: ToolCall): Promise<void> {
    const startedAt = performance.now();
    const result = await this.#resultOf(call).catch((error: unknown): Result => ({ error: messageOf(error) }));
    const longest = Math.min(LONGEST_VALUE, this.outfit.model.endpoint.windowTokens / 3);
    const shortened = (_: string, value: unknown): unknown =>
      typeof value === "string" && value.length > longest
        ? `${value.slice(0, longest / 2)}\n[${value.length - longest} characters left out]\n${value.slice(-longest / 2)}`
        : value;
    const output = JSON.stringify(
      { ...result, _budget_warning: this.assignment.budget.warning(this.outfit.warnAt) },
      shortened,
    );
    await this.#note({
      type: "tool",
      call,
      output,
      failed: "error" in result || Boolean(result.exit_code),
      latencyMs: performance.now() - startedAt,
    });
  }

  async #resultOf({ name, input }: ToolCall): Promise<Result> {
    const { tools } = this.outfit;
    const parsed = parseShallowObject(input.trim() || "{}");
    if (name === "") return { error: 'That is not a call. Write one JSON object, {"name": ..., "arguments": {...}}.' };
    if (!Object.hasOwn(tools, name))
      return { error: `There is no tool "${name}". The tools are ${Object.keys(tools).join(", ")}.` };
    return parsed
      ? (tools[name] as Tool).call(parsed, this.desk)
      : { error: "The arguments are not a JSON object. Nothing was done." };
  }

  async #summarise(): Promise<undefined> {
    const [startedAt, before] = [Date.now(), this.#conversation.tokens];
    const older = this.#conversation.older(TURNS_KEPT, this.outfit.model.endpoint.windowTokens);
    const guess = tokensOf(older.length);
    const {
      text,
      inputTokens = guess,
      outputTokens = tokensOf(text.length),
    } = await this.#ask([{ role: "system", content: SUMMARISE }, user(older)], [], guess);
    this.assignment.budget.spend(0, inputTokens + outputTokens);
    await this.#note({
      type: "summary",
      latencyMs: Date.now() - startedAt,
      inputTokens,
      outputTokens,
      text: text.slice(0, LONGEST_VALUE),
      kept: TURNS_KEPT,
    });
    this.desk.forget();
    this.#correction = Math.round(
      (this.#correction * this.#conversation.tokens) / Math.max(before, this.#conversation.tokens),
    );
    return undefined;
  }

  #ask(prompt: LanguageModelV3Prompt, tools: LanguageModelV3FunctionTool[], promptTokens: number): Promise<Answer> {
    const mostTokens = Math.max(1, this.assignment.budget.left.tokens - promptTokens);
    return this.outfit.model.answer({
      prompt,
      tools,
      mostTokens,
      signal: this.desk.signal,
      onRetry: (message) => this.#note({ type: "error", message }),
    });
  }

  #promptTokens(): number {
    return Math.max(1, this.#conversation.tokens + this.#correction);
  }

  #note(step: StepBody): Promise<void> {
    this.#conversation.add(step);
    return this.assignment.trace.add(this.assignment.actor, step);
  }
}
