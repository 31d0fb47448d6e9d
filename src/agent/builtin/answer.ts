import { randomUUID } from "node:crypto";
import { toUSVString } from "node:util";
import type {
  JSONObject,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
} from "@ai-sdk/provider";
import { isObject, objectAt, parseShallowObject } from "../../core/json.ts";
import type { ToolCall } from "../../core/solve.ts";

export const MOST_CALLS_A_TURN = 32;
/** The name under which the SDK files what an OpenAI-compatible server has sent. */
export const COMPATIBLE = "endpoint";
/** Each server wants its reasoning back under the key that it used, and some refuse any other. */
const REASONING_KEYS = ["reasoning_content", "reasoning", "reasoning_details"];

export type AssistantMessage = Extract<LanguageModelV3Message, { role: "assistant" }>;

export interface ModelAnswer {
  text: string;
  calls: ToolCall[];
  /** As it must be sent back, with its reasoning and signatures in their places. */
  reply: AssistantMessage;
  /** An answer is cut at the limit on its length, and declined by the model or by a filter. */
  end: "whole" | "cut" | "declined";
  inputTokens: number | undefined;
  outputTokens: number | undefined;
}

export function answerOf({ content, finishReason, usage, response }: LanguageModelV3GenerateResult): ModelAnswer {
  // OpenRouter's word for a provider that failed after the status was sent.
  if (finishReason.raw === "error") throw new Error("the answer broke off");
  const parts = withinBounds(content);
  const { choices } = isObject(response?.body) ? response.body : {};
  const message = objectAt(Array.isArray(choices) ? choices[0] : undefined, "message");
  const reasoning = Object.entries(message).filter(([key, value]) => REASONING_KEYS.includes(key) && value !== null);
  const [inputTokens = 0, outputTokens = 0] = [usage.inputTokens.total, usage.outputTokens.total];
  const isCut = finishReason.unified === "length" && parts.length === content.length;
  return {
    text: parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join(""),
    calls: parts.flatMap((part) =>
      part.type === "tool-call" ? [{ id: part.toolCallId, name: part.toolName, input: part.input }] : [],
    ),
    reply: { ...replyOf(parts), providerOptions: { openaiCompatible: Object.fromEntries(reasoning) as JSONObject } },
    end: finishReason.unified === "content-filter" ? "declined" : isCut ? "cut" : "whole",
    inputTokens: inputTokens || undefined,
    // Some servers count reasoning in the total alone.
    outputTokens: Math.max(outputTokens, Number(usage.raw?.total_tokens ?? 0) - inputTokens) || undefined,
  };
}

/** Whatever the model wrote, the history must hold what a server takes, or it refuses every later request. */
export function replyOf(parts: readonly LanguageModelV3Content[]): AssistantMessage {
  const content = parts.flatMap((part): AssistantMessage["content"] => {
    if (part.type === "text") return part.text.trim() ? [{ type: "text", text: toUSVString(part.text) }] : [];
    if (part.type === "reasoning" && part.providerMetadata?.anthropic)
      return [{ type: "reasoning", text: part.text, providerOptions: part.providerMetadata }];
    if (part.type !== "tool-call") return [];
    const google = part.providerMetadata?.[COMPATIBLE];
    const [toolName, input] = [toolNameOf(part.toolName), parseShallowObject(part.input) ?? {}];
    return [
      {
        type: "tool-call",
        toolCallId: part.toolCallId,
        toolName,
        input,
        ...(google && { providerOptions: { google } }),
      },
    ];
  });
  const isEmpty = content.every(({ type }) => type === "reasoning");
  return { role: "assistant", content: isEmpty ? [{ type: "text", text: "(no reply)" }] : content };
}

/** In the form that every API takes. */
export function toolNameOf(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unknown";
}

/** Up to the last call that will be made, each with an id of its own. */
function withinBounds(content: readonly LanguageModelV3Content[]): LanguageModelV3Content[] {
  const ids = new Set<string>();
  const parts: LanguageModelV3Content[] = [];
  for (const part of content) {
    if (ids.size === MOST_CALLS_A_TURN) break;
    if (part.type === "tool-call") {
      const toolCallId = part.toolCallId === "" || ids.has(part.toolCallId) ? randomUUID() : part.toolCallId;
      ids.add(toolCallId);
      parts.push({ ...part, toolCallId });
    } else parts.push(part);
  }
  return parts;
}
