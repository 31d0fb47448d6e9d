import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3, LanguageModelV3FunctionTool, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { Agent, fetch as patientFetch } from "undici";
import { messageOf } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import type { ToolCall } from "../../core/solve.ts";
import { redactor } from "../../process/redact.ts";
import { secretValues } from "../../process/secrets.ts";
import type { Endpoint } from "./endpoint.ts";

const MOST_TRIES = 6;
const FIRST_WAIT_MS = 1000;
const LONGEST_ANSWER_TOKENS = 8192;

export interface Answer {
  text: string;
  calls: ToolCall[];
  inputTokens: number | undefined;
  outputTokens: number | undefined;
}

/** The endpoint will not answer this request. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly kind: "no-tools" | "too-long" | "other",
  ) {
    super(message);
  }
}

export interface Call {
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
  mostTokens: number;
  signal: AbortSignal;
  onRetry(message: string): Promise<void>;
}

/** The SDK's providers are called directly: its `generateText` checks the whole history anew at each turn. */
export class Model {
  static async open(endpoint: Endpoint): Promise<Model> {
    // Node's own fetch gives up after 5 minutes, which a local model may need for its first word.
    const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
    const fetch = ((url: string, init: object) =>
      patientFetch(url, { ...init, dispatcher, redirect: "error" })) as unknown as typeof globalThis.fetch;
    const { name, url: baseURL, key, provider } = endpoint;
    const model =
      provider === "anthropic"
        ? (await import("@ai-sdk/anthropic")).createAnthropic({ baseURL, apiKey: key ?? "", fetch })(name)
        : (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
            name: "endpoint",
            baseURL,
            apiKey: key,
            fetch,
          })(name);
    return new Model(endpoint, model, dispatcher);
  }

  private constructor(
    readonly endpoint: Endpoint,
    private readonly model: LanguageModelV3,
    private readonly dispatcher: Agent,
  ) {}

  /** Tries again after a passing fault, for as long as the server asks. */
  async answer(call: Call): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#generate(call);
      } catch (error) {
        call.signal.throwIfAborted();
        const { statusCode, responseHeaders } = isObject(error) ? error : ({} as Record<string, unknown>);
        const status = typeof statusCode === "number" ? statusCode : undefined;
        const { url, key = "" } = this.endpoint;
        const said = redactor(secretValues([{ key }])).quickly(messageOf(error));
        const message = `${url}${status ? ` answered ${status}` : ""}: ${said.slice(0, 500)}`;
        const kind = kindOf(said);
        const mayPass =
          kind === "other" &&
          (status === undefined || status < 300 || [408, 409, 429].includes(status) || status >= 500);
        if (!mayPass || tries === (/ECONNREFUSED|ENOTFOUND/.test(message) ? 2 : MOST_TRIES))
          throw new Refusal(message, kind);
        const waitMs = retryAfterMs(responseHeaders) ?? FIRST_WAIT_MS * 2 ** (tries - 1);
        await call.onRetry(`${message}. Trying again in ${Math.round(waitMs / 1000)} s.`);
        await sleep(Math.min(waitMs, 2 ** 31 - 1), undefined, { signal: call.signal });
      }
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  async #generate({ prompt, tools, mostTokens, signal }: Call): Promise<Answer> {
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(new Error("no answer in time")), this.endpoint.timeoutMs);
    signal.addEventListener("abort", () => attempt.abort(), { signal: attempt.signal });
    try {
      signal.throwIfAborted();
      const isAnthropic = this.endpoint.provider === "anthropic";
      const { content, usage } = await this.model.doGenerate({
        prompt,
        tools: tools.length > 0 ? tools : undefined,
        // Some servers refuse a limit above their window, and others this very key.
        maxOutputTokens:
          isAnthropic || mostTokens < LONGEST_ANSWER_TOKENS ? Math.min(mostTokens, LONGEST_ANSWER_TOKENS) : undefined,
        providerOptions: isAnthropic ? { anthropic: { cacheControl: { type: "ephemeral" } } } : undefined,
        abortSignal: attempt.signal,
      });
      return {
        text: content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join(""),
        calls: content.flatMap((part) =>
          part.type === "tool-call" ? [{ id: part.toolCallId, name: part.toolName, input: part.input }] : [],
        ),
        inputTokens: usage.inputTokens.total || undefined,
        outputTokens: usage.outputTokens.total || undefined,
      };
    } finally {
      clearTimeout(timer);
      attempt.abort();
    }
  }
}

function kindOf(message: string): Refusal["kind"] {
  if (
    /does not support tools|tools? (?:param|choice|use|calling).{0,40}(?:requires|not supported)|unsupported param.{0,10}tools/i.test(
      message,
    )
  )
    return "no-tools";
  return /context (?:length|size|window)|prompt is too long/i.test(message) ? "too-long" : "other";
}

function retryAfterMs(headers: unknown): number | undefined {
  const value = isObject(headers) ? headers["retry-after"] : undefined;
  if (typeof value !== "string") return undefined;
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
