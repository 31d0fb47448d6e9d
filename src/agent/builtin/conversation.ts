import type { LanguageModelV3Message, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { parseShallowObject } from "../../core/json.ts";
import type { Step, StepBody, ToolCall } from "../../core/solve.ts";
import { responseText } from "./text-calls.ts";

const CHARACTERS_A_TOKEN = 3.5;
const LOST = JSON.stringify({
  error: "The run was interrupted, so this call may not have happened. Check before you go on.",
});

interface Turn {
  messages: LanguageModelV3Message[];
  characters: number;
}

/** The messages that an actor's steps add up to. They only grow, until old turns give way to a summary. */
export class Conversation {
  turns: Turn[] = [];
  #opening = "";
  #summary = "";
  #asText = false;
  #unanswered: ToolCall[] = [];
  #characters = 0;

  constructor(steps: readonly Step[]) {
    for (const step of steps) this.add(step);
  }

  /** A rough count, for a server that gives none. */
  get tokens(): number {
    return tokensOf(this.#characters + this.#opening.length + this.#summary.length);
  }

  add(step: StepBody): void {
    if (step.type === "prompt" && this.#opening === "") this.#opening = step.text;
    else if (step.type === "prompt") {
      this.#answerLost();
      this.#append(user(step.text), step.text.length);
    }
    if (step.type === "summary") {
      this.#summary = step.text;
      this.turns = this.turns.slice(this.turns.length - step.kept);
      this.#characters = this.turns.reduce((sum, turn) => sum + turn.characters, 0);
    }
    if (step.type === "model") {
      this.#answerLost();
      const calls = step.asText ? [] : step.calls;
      // Whatever was written, the history must hold an object, or the server refuses every later request.
      const parts = calls.map(({ id, name, input }) => ({
        type: "tool-call" as const,
        toolCallId: id,
        toolName: name || "unknown",
        input: parseShallowObject(input) ?? {},
      }));
      const text = step.text.trim() ? step.text : parts.length === 0 ? "(no reply)" : "";
      this.turns.push({ messages: [], characters: 0 });
      this.#append(
        { role: "assistant", content: [...(text ? [{ type: "text" as const, text }] : []), ...parts] },
        text.length + JSON.stringify(calls).length,
      );
      [this.#asText, this.#unanswered] = [step.asText, [...step.calls]];
    }
    if (step.type === "tool") this.#answer(step.call, step.output);
  }

  prompt(system: string): LanguageModelV3Prompt {
    this.#answerLost();
    const opening = this.#summary ? `${this.#opening}\n\nWhat you have done so far:\n${this.#summary}` : this.#opening;
    return [{ role: "system", content: system }, user(opening), ...this.turns.flatMap(({ messages }) => messages)];
  }

  /** All but the latest turns, as text to be summarised. */
  older(kept: number, longest: number): string {
    const turns = this.turns.slice(0, this.turns.length - kept);
    const each = Math.max(200, Math.floor(longest / Math.max(1, turns.length) / 2));
    const text = turns
      .flatMap(({ messages }) =>
        messages.map(({ role, content }) => `${role}: ${JSON.stringify(content).slice(0, each)}`),
      )
      .join("\n");
    return [this.#summary, text.slice(-longest)].filter(Boolean).join("\n\n");
  }

  #answer(call: ToolCall, output: string): void {
    this.#unanswered = this.#unanswered.filter(({ id }) => id !== call.id);
    const result = {
      type: "tool-result" as const,
      toolCallId: call.id,
      toolName: call.name || "unknown",
      output: { type: "text" as const, value: output },
    };
    this.#append(this.#asText ? user(responseText(call, output)) : { role: "tool", content: [result] }, output.length);
  }

  #answerLost(): void {
    for (const call of this.#unanswered) this.#answer(call, LOST);
  }

  #append(message: LanguageModelV3Message, characters: number): void {
    if (this.turns.length === 0) this.turns.push({ messages: [], characters: 0 });
    const turn = this.turns.at(-1) as Turn;
    const last = turn.messages.at(-1);
    // Some chat templates want the roles to alternate.
    if (last?.role === "user" && message.role === "user") last.content.push(...message.content);
    else turn.messages.push(message);
    turn.characters += characters;
    this.#characters += characters;
  }
}

export function tokensOf(characters: number): number {
  return Math.ceil(characters / CHARACTERS_A_TOKEN);
}

export function user(text: string): LanguageModelV3Message {
  return { role: "user", content: [{ type: "text", text }] };
}
