import type { LanguageModelV3FunctionTool, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { messageOf } from "../../core/errors.ts";
import { parseShallowObject } from "../../core/json.ts";
import type { Ending, StepBody, ToolCall } from "../../core/solve.ts";
import { listSome } from "../../core/words.ts";
import type { Assignment } from "../proposer.ts";
import type { AssistantMessage, ModelAnswer } from "./answer.ts";
import { Conversation, promptOf } from "./conversation.ts";
import type { Model } from "./model.ts";
import { PromptSize, tokensOf } from "./prompt-size.ts";
import { Refusal } from "./refusal.ts";
import { callsInText, toolsText, withoutThoughts } from "./text-calls.ts";
import type { ToolContext, ToolOutput } from "./tool-context.ts";
import type { Tool } from "./tools.ts";

const FULL_SHARE = 0.75;
/** Past this, even the latest turns are summarised. */
const NEARLY_OVERFLOWING_SHARE = 0.9;
const TURNS_KEPT = 2;
const LONGEST_VALUE = 16_000;
const SHORTEST_ANSWER_TOKENS = 100;
const MOST_CUTS_IN_A_ROW = 3;
const CUT = "Your answer was cut off at the limit on its length. Go on in smaller steps.";
const SUMMARISE =
  "Summarise this work on a coding task for whoever goes on with it: what was found, which files were changed and how, what failed, and what is left. Be brief and exact.";

export interface AgentConfig {
  model: Model;
  /** It never changes, so that the server's cache of the prompt holds. */
  system: string;
  tools: Record<string, Tool>;
  warnAt: readonly number[];
}

/** The model and its tools, in turns, until it is done or something runs out. */
export class Agent {
  readonly #conversation: Conversation;
  readonly #toolDefinitions: LanguageModelV3FunctionTool[];
  #isTextOnly: boolean;
  /** Of the system prompt and the tools. */
  readonly #fixedBytes: number;
  #size = new PromptSize();
  #cutsInARow = 0;

  constructor(
    private readonly config: AgentConfig,
    private readonly assignment: Assignment,
    private readonly toolContext: ToolContext,
  ) {
    const { trace, actor } = assignment;
    this.#conversation = new Conversation(trace.of(actor));
    this.#toolDefinitions = Object.entries(config.tools).map(([name, { description, inputSchema }]) => ({
      type: "function",
      name,
      description,
      inputSchema,
    }));
    this.#fixedBytes = Buffer.byteLength(config.system + toolsText(this.#toolDefinitions));
    this.#isTextOnly = config.model.endpoint.callsAsText;
  }

  async run(): Promise<Ending> {
    const { signal } = this.assignment;
    if (this.#conversation.turns.length > 0)
      await this.#note({
        type: "prompt",
        text: "You were interrupted, and your latest changes may be lost. Check the files, and go on.",
      });
    try {
      for (;;) {
        this.toolContext.signal.throwIfAborted();
        const ending = await this.#turn();
        if (ending) return ending;
      }
    } catch (error) {
      if (signal.aborted || this.toolContext.signal.aborted)
        return { stop: signal.aborted ? "interrupted" : "time", said: "" };
      if (!(error instanceof Refusal)) throw error;
      await this.#note({ type: "error", message: error.message });
      return { stop: "failed", said: error.message };
    }
  }

  async #turn(): Promise<Ending | undefined> {
    const { model, system } = this.config;
    const [startedAt, bytes, turns] = [
      Date.now(),
      this.#fixedBytes + this.#conversation.bytes,
      this.#conversation.turns,
    ];
    const [likely, atMost] = [this.#size.likely(bytes), this.#size.atMost(bytes)];
    if (
      turns.length > 0 &&
      likely > (turns.length > TURNS_KEPT ? FULL_SHARE : NEARLY_OVERFLOWING_SHARE) * model.windowTokens
    )
      return this.#summarise();
    const ending = this.#outOfBudget(atMost);
    if (ending) return ending;
    let answer: ModelAnswer;
    try {
      const prompt = this.#conversation.prompt(
        this.#isTextOnly ? `${system}\n\n${toolsText(this.#toolDefinitions)}` : system,
      );
      answer = await this.#ask(prompt, this.#isTextOnly ? [] : this.#toolDefinitions, atMost);
    } catch (error) {
      if (error instanceof Refusal && error.kind === "too-long" && turns.length > 0) {
        model.windowTokens = Math.min(model.windowTokens, likely);
        return this.#summarise();
      }
      if (!(error instanceof Refusal) || error.kind !== "no-tools" || this.#isTextOnly) throw error;
      this.#isTextOnly = true;
      return undefined;
    }
    const { budget } = this.assignment;
    const { text, reply, inputTokens = likely, outputTokens = tokensOf(JSON.stringify(reply).length) } = answer;
    this.#size.count(bytes, inputTokens, outputTokens);
    budget.spend(1, inputTokens + outputTokens);
    const asText = answer.calls.length === 0;
    const calls = asText ? callsInText(text, budget.used.turns) : answer.calls;
    const latencyMs = Date.now() - startedAt;
    await this.#note({ type: "model", latencyMs, inputTokens, outputTokens, text, calls, asText }, reply);
    return this.#act({ ...answer, calls });
  }

  async #act({ text, calls, end }: ModelAnswer): Promise<Ending | undefined> {
    if (end === "declined") return { stop: "gave_up", said: `The model declined to answer. ${text}`.trim() };
    this.#cutsInARow = end === "cut" ? this.#cutsInARow + 1 : 0;
    if (this.#cutsInARow === MOST_CUTS_IN_A_ROW)
      return {
        stop: "gave_up",
        said: `${MOST_CUTS_IN_A_ROW} answers in a row were cut off at the limit on their length.`,
      };
    for (const call of calls) {
      // What is left of a call may still be valid: an edit that has lost its `old_text` writes the whole file.
      const isCut = end === "cut" && call === calls.at(-1);
      if (!this.toolContext.signal.aborted && !this.toolContext.ending) await this.#use(call, isCut);
    }
    if (calls.length > 0) return this.toolContext.ending;
    if (end === "whole") return this.#finish(withoutThoughts(text));
    await this.#note({ type: "prompt", text: CUT });
    return undefined;
  }

  async #finish(said: string): Promise<Ending | undefined> {
    const unwritten = [...this.toolContext.unwritten];
    if (unwritten.length === 0) return { stop: "done", said };
    this.toolContext.unwritten.clear();
    await this.#note({
      type: "prompt",
      text: `Your last edit of ${listSome(unwritten)} did not happen. Make it, or say again that you are done.`,
    });
    return undefined;
  }

  async #use(call: ToolCall, isCut: boolean): Promise<void> {
    const startedAt = performance.now();
    const result: ToolOutput = isCut
      ? { error: `This call was not made. ${CUT}` }
      : await this.#resultOf(call).catch((error: unknown): ToolOutput => ({ error: messageOf(error) }));
    const longest = Math.min(LONGEST_VALUE, Math.floor(this.config.model.windowTokens / 3));
    const shortened = (_: string, value: unknown): unknown =>
      typeof value === "string" && value.length > longest
        ? `${value.slice(0, longest / 2)}\n[${value.length - longest} characters left out]\n${value.slice(-longest / 2)}`
        : value;
    const output = JSON.stringify(
      { ...result, _budget_warning: this.assignment.budget.warning(this.config.warnAt) },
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

  async #resultOf({ name, input }: ToolCall): Promise<ToolOutput> {
    const { tools } = this.config;
    const parsed = parseShallowObject(input.trim() || "{}");
    if (name === "") return { error: 'That is not a call. Write one JSON object, {"name": ..., "arguments": {...}}.' };
    if (!Object.hasOwn(tools, name))
      return { error: `There is no tool "${name}". The tools are ${Object.keys(tools).join(", ")}.` };
    return parsed
      ? (tools[name] as Tool).call(parsed, this.toolContext)
      : { error: "The arguments are not a JSON object. Nothing was done." };
  }

  /** Always gives up a turn, so that a prompt which still does not fit comes down to the task and the summary. */
  async #summarise(): Promise<Ending | undefined> {
    const [startedAt, kept] = [Date.now(), Math.min(TURNS_KEPT, this.#conversation.turns.length - 1)];
    const { windowTokens } = this.config.model;
    const older = this.#conversation.older(kept, windowTokens);
    const bytes = Buffer.byteLength(SUMMARISE + older);
    const atMost = new PromptSize().atMost(bytes);
    const ending = this.#outOfBudget(atMost);
    if (ending) return ending;
    const {
      text,
      inputTokens = tokensOf(bytes),
      outputTokens = tokensOf(text.length),
    } = await this.#ask(promptOf(SUMMARISE, older), [], atMost);
    this.assignment.budget.spend(0, inputTokens + outputTokens);
    // A model may spend its whole answer on thought.
    const summary = (withoutThoughts(text) || older).slice(0, Math.min(LONGEST_VALUE, windowTokens / 2));
    const latencyMs = Date.now() - startedAt;
    await this.#note({ type: "summary", latencyMs, inputTokens, outputTokens, text: summary, kept });
    this.toolContext.forget();
    this.#size = new PromptSize();
    return undefined;
  }

  #outOfBudget(mostPromptTokens: number): Ending | undefined {
    const stop = this.assignment.budget.exhausted(mostPromptTokens + SHORTEST_ANSWER_TOKENS);
    return stop && { stop, said: "" };
  }

  #ask(
    prompt: LanguageModelV3Prompt,
    tools: LanguageModelV3FunctionTool[],
    mostPromptTokens: number,
  ): Promise<ModelAnswer> {
    const { model } = this.config;
    const { tokens, timeMs } = this.assignment.budget.left;
    const room = Math.max(model.windowTokens - mostPromptTokens, (1 - FULL_SHARE) * model.windowTokens);
    return model.answer({
      prompt,
      tools,
      mostTokens: Math.floor(Math.min(room, tokens - mostPromptTokens)),
      deadline: Date.now() + timeMs,
      signal: this.toolContext.signal,
      onRetry: (message) => this.#note({ type: "error", message }),
    });
  }

  #note(step: StepBody, reply?: AssistantMessage): Promise<void> {
    this.#conversation.add(step, reply);
    return this.assignment.trace.add(this.assignment.actor, step);
  }
}
