import { toUSVString } from "node:util";
import type { LanguageModelV3Message, LanguageModelV3Prompt } from "@ai-sdk/provider";
import type { Step, StepBody, ToolCall } from "../../core/solve.ts";
import { type AssistantMessage, replyOf, toolNameOf } from "./answer.ts";
import { responseText } from "./text-calls.ts";

const LOST = JSON.stringify({
  error: "The run was interrupted, so this call may not have happened. Check before you go on.",
});

interface Turn {
  messages: LanguageModelV3Message[];
  bytes: number;
}

/** The messages that an actor's steps add up to. They only grow, until old turns give way to a summary. */
export class Conversation {
  turns: Turn[] = [];
  #opening = "";
  #summary = "";
  #asText = false;
  #unanswered: ToolCall[] = [];
  #bytes = 0;

  constructor(steps: readonly Step[]) {
    for (const step of steps) this.add(step);
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** A model's step comes with its reply, unless it is from a stored trace. */
  add(step: StepBody, reply?: AssistantMessage): void {
    if (step.type === "prompt" && this.#opening === "") {
      this.#opening = step.text;
      this.#bytes += Buffer.byteLength(step.text);
    } else if (step.type === "prompt") {
      this.#answerLost();
      // Mistral's templates take no user's message straight after a tool's.
      if (this.turns.at(-1)?.messages.at(-1)?.role === "tool") this.#append(replyOf([]), "");
      this.#append(user(step.text), step.text);
    }
    if (step.type === "summary") {
      this.#summary = step.text;
      this.turns = this.turns.slice(this.turns.length - step.kept);
      this.#bytes = this.turns.reduce((sum, { bytes }) => sum + bytes, Buffer.byteLength(this.#opening + step.text));
      // Anthropic binds a thinking block to all that came before it, and refuses one whose past has changed.
      for (const message of this.turns.flatMap(({ messages }) => messages))
        if (message.role === "assistant") message.content = message.content.filter(({ type }) => type !== "reasoning");
    }
    if (step.type === "model") {
      this.#answerLost();
      const calls = (step.asText ? [] : step.calls).map(({ id, name, input }) => ({
        type: "tool-call" as const,
        toolCallId: id,
        toolName: name,
        input,
      }));
      this.turns.push({ messages: [], bytes: 0 });
      this.#append(reply ?? replyOf([{ type: "text", text: step.text }, ...calls]), step.text + JSON.stringify(calls));
      [this.#asText, this.#unanswered] = [step.asText, [...step.calls]];
    }
    if (step.type === "tool") this.#answer(step.call, step.output);
  }

  prompt(system: string): LanguageModelV3Prompt {
    this.#answerLost();
    const opening = this.#summary ? `${this.#opening}\n\nWhat you have done so far:\n${this.#summary}` : this.#opening;
    return [...promptOf(system, opening), ...this.turns.flatMap(({ messages }) => messages)];
  }

  /** All but the latest turns, as text to be summarised. */
  older(kept: number, longest: number): string {
    const turns = this.turns.slice(0, this.turns.length - kept);
    const each = Math.max(200, Math.floor(longest / Math.max(1, turns.length) / 2));
    const text = turns
      .flatMap(({ messages }) =>
        messages.map(({ role, content }) => `${role}: ${JSON.stringify(content, withoutSignatures).slice(0, each)}`),
      )
      .join("\n");
    return [this.#summary, text.slice(-longest)].filter(Boolean).join("\n\n");
  }

  #answer(call: ToolCall, output: string): void {
    this.#unanswered = this.#unanswered.filter(({ id }) => id !== call.id);
    const result = {
      type: "tool-result" as const,
      toolCallId: call.id,
      toolName: toolNameOf(call.name),
      output: { type: "text" as const, value: output },
    };
    const text = this.#asText ? responseText(call, output) : output;
    this.#append(this.#asText ? user(text) : { role: "tool", content: [result] }, text);
  }

  #answerLost(): void {
    for (const call of this.#unanswered) this.#answer(call, LOST);
  }

  #append(message: LanguageModelV3Message, text: string): void {
    if (this.turns.length === 0) this.turns.push({ messages: [], bytes: 0 });
    const turn = this.turns.at(-1) as Turn;
    const last = turn.messages.at(-1);
    // Some chat templates want the roles to alternate.
    if (last?.role === "user" && message.role === "user") last.content.push(...message.content);
    else turn.messages.push(message);
    const bytes = Buffer.byteLength(text);
    turn.bytes += bytes;
    this.#bytes += bytes;
  }
}

export function promptOf(system: string, text: string): LanguageModelV3Prompt {
  return [{ role: "system", content: toUSVString(system) }, user(text)];
}

/** Text that was cut may hold half of a surrogate pair, which is no JSON to Anthropic or llama.cpp. */
function user(text: string): LanguageModelV3Message {
  return { role: "user", content: [{ type: "text", text: toUSVString(text) }] };
}

function withoutSignatures(key: string, value: unknown): unknown {
  return key === "providerOptions" ? undefined : value;
}
