import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3, LanguageModelV3FunctionTool, LanguageModelV3Prompt } from "@ai-sdk/provider";
import { Agent, fetch as patientFetch } from "undici";
import { formatDuration } from "../../core/duration.ts";
import type { JsonObject } from "../../core/json.ts";
import { redactor } from "../../process/redact.ts";
import { secretValues } from "../../process/secrets.ts";
import { answerOf, COMPATIBLE, type ModelAnswer } from "./answer.ts";
import type { Endpoint } from "./endpoint.ts";
import { OLLAMA_HINT, ollamaWindow } from "./ollama.ts";
import { type ModelFailure, modelFailureOf, Refusal } from "./refusal.ts";

const FIRST_WAIT_MS = 1000;
/** About what a hosted model writes in the ten minutes that an answer in one piece may take. */
const LONGEST_ANSWER_TOKENS = 20_000;
/** A limit that a server refuses is halved, but not below this. */
const LOWEST_LIMIT_TOKENS = 1000;

export interface ModelRequest {
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
  mostTokens: number;
  /** When the proposer's time runs out. */
  deadline: number;
  signal: AbortSignal;
  onRetry(message: string): Promise<void>;
}

/** The SDK's providers are called directly: its `generateText` checks the whole history anew at each turn. */
export class Model {
  /** It shrinks when the server shows that it has less. */
  windowTokens: number;
  #longestAnswerTokens = LONGEST_ANSWER_TOKENS;
  #ollamaWindowTokens: number | undefined;
  /** The refusals that later requests are shaped to avoid. */
  readonly #learned = new Set<Refusal["kind"]>();
  // Node's own fetch gives up after 5 minutes, which a local model may need for its first word.
  readonly #dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  /** A redirect would take the key along. */
  readonly #fetch = ((url: string, init: object) =>
    patientFetch(url, { ...init, dispatcher: this.#dispatcher, redirect: "manual" })) as unknown as typeof fetch;
  #provider: LanguageModelV3 | undefined;

  constructor(readonly endpoint: Endpoint) {
    this.windowTokens = endpoint.windowTokens;
  }

  /** Reshapes a request that the server wants otherwise, and tries again after a passing fault. */
  async answer(call: ModelRequest): Promise<ModelAnswer> {
    let limit = Math.min(call.mostTokens, this.#longestAnswerTokens);
    for (let tries = 1; ; ) {
      const known = new Set(this.#learned);
      try {
        return await this.#generate(call, limit);
      } catch (error) {
        call.signal.throwIfAborted();
        if (error instanceof Refusal) throw error;
        const failure = modelFailureOf(error);
        if ((failure.kind === "limit-renamed" || failure.kind === "wants-reasoning") && !known.has(failure.kind))
          this.#learned.add(failure.kind);
        else if (failure.blamesLimit && limit >= 2 * LOWEST_LIMIT_TOKENS) {
          limit = Math.floor(limit / 2);
          // What a long prompt leaves for the answer says nothing of the next one.
          if (failure.kind !== "too-long") this.#longestAnswerTokens = limit;
        } else await this.#waitOut(failure, tries++, call);
      }
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async #waitOut(failure: ModelFailure, tries: number, { deadline, signal, onRetry }: ModelRequest): Promise<void> {
    const { url, key = "" } = this.endpoint;
    const said = redactor(secretValues([{ key }])).quickly(failure.said);
    const message = `${url}${failure.status ? ` answered ${failure.status}` : ""}: ${said.slice(0, 500).replace(/\.$/, "")}`;
    if (tries >= failure.mostTries) throw new Refusal(message, failure.kind);
    const waitMs = failure.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (tries - 1);
    // Otherwise a model that could not be reached would pass for one that was too slow.
    if (Date.now() + waitMs >= deadline)
      throw new Refusal(
        `${message}. The budget leaves no time to try again in ${formatDuration(waitMs)}`,
        failure.kind,
      );
    await onRetry(`${message}. Trying again in ${Math.round(waitMs / 1000)} s.`);
    await sleep(Math.min(waitMs, 2 ** 31 - 1), undefined, { signal });
  }

  async #generate({ prompt, tools, signal }: ModelRequest, limit: number): Promise<ModelAnswer> {
    this.#provider ??= await this.#loadProvider();
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(new Error("no answer in time")), this.endpoint.timeoutMs);
    signal.addEventListener("abort", () => attempt.abort(), { signal: attempt.signal });
    try {
      signal.throwIfAborted();
      const result = await this.#provider.doGenerate({
        prompt,
        tools: tools.length > 0 ? tools : undefined,
        maxOutputTokens: limit,
        providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } },
        abortSignal: attempt.signal,
      });
      const answer = answerOf(result);
      await this.#heedOllama(result.response?.body, answer.inputTokens ?? 0, attempt.signal);
      return answer;
    } finally {
      clearTimeout(timer);
      attempt.abort();
    }
  }

  async #heedOllama(answered: unknown, inputTokens: number, signal: AbortSignal): Promise<void> {
    this.#ollamaWindowTokens ??= await ollamaWindow(answered, this.endpoint, (url) => this.#fetch(url, { signal }));
    const tokens = this.#ollamaWindowTokens ?? Number.POSITIVE_INFINITY;
    this.windowTokens = Math.min(this.windowTokens, tokens);
    if (inputTokens >= tokens)
      throw new Refusal(`${this.endpoint.url} cut the prompt to ${tokens} tokens. ${OLLAMA_HINT}`, "too-long");
  }

  async #loadProvider(): Promise<LanguageModelV3> {
    const { name, url: baseURL, key, provider } = this.endpoint;
    const common = { baseURL, apiKey: key ?? "", fetch: this.#fetch };
    if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(common)(name);
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    return createOpenAICompatible({ ...common, name: COMPATIBLE, transformRequestBody: this.#reshaped })(name);
  }

  readonly #reshaped = ({ max_tokens: limit, messages, ...rest }: JsonObject): JsonObject => ({
    ...rest,
    // OpenAI's reasoning models refuse the old key, and Ollama ignores the new one.
    [this.#learned.has("limit-renamed") ? "max_completion_tokens" : "max_tokens"]: limit,
    // A trace holds no reasoning, so a resumed conversation has none to send back.
    messages: this.#learned.has("wants-reasoning")
      ? (messages as JsonObject[]).map((each) =>
          each.role === "assistant" ? { reasoning_content: "", ...each } : each,
        )
      : messages,
  });
}
