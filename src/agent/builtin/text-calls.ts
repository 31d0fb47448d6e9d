import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { parseShallowObject } from "../../core/json.ts";
import type { ToolCall } from "../../core/solve.ts";

// The Hermes format, for a model with no native tool calls.

/** A thought, or a call. A tag within one of the call's JSON strings ends nothing, and a missing end tag is forgiven. */
const BLOCK = /<think>[\s\S]*?(?:<\/think>|$)|<tool_call>((?:"(?:[^"\\\n]|\\.)*"|[\s\S])*?)(?=<\/?tool_call>|$)/g;

export function callsInText(text: string, turn: number): ToolCall[] {
  const blocks = [...text.matchAll(BLOCK)].flatMap(([, call]) => call ?? []);
  return blocks.map((block, at) => {
    const written = block.trim().replace(/^```\w*|```$/g, "");
    const { name, parameters = {}, arguments: input = parameters } = parseShallowObject(written) ?? {};
    const id = `text-${turn}-${at}`;
    return typeof name === "string"
      ? { id, name, input: typeof input === "string" ? input : JSON.stringify(input) }
      : { id, name: "", input: written };
  });
}

export function responseText({ id, name }: ToolCall, output: string): string {
  // No output can end the block.
  const body = JSON.stringify({ tool_call_id: id, name, content: parseShallowObject(output) ?? output }).replace(
    /<(?=\/?tool_)/g,
    "\\u003c",
  );
  return `<tool_response>\n${body}\n</tool_response>`;
}

export function toolsText(tools: readonly LanguageModelV3FunctionTool[]): string {
  const listed = tools.map(({ name, description, inputSchema }) =>
    JSON.stringify({ type: "function", function: { name, description, parameters: inputSchema } }),
  );
  return `You have these tools:\n<tools>\n${listed.join("\n")}\n</tools>\nTo call one, write:\n<tool_call>\n{"name": "NAME", "arguments": {}}\n</tool_call>`;
}
