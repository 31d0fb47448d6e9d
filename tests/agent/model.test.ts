import { describe, expect, onTestFinished, test } from "vitest";
import { Conversation } from "../../src/agent/builtin/conversation.ts";
import { endpointOf } from "../../src/agent/builtin/endpoint.ts";
import { Model } from "../../src/agent/builtin/model.ts";
import { freePort } from "../support/processes.ts";
import { call, refuse, say, scriptedModel, serve } from "../support/scripted-model.ts";

const AT_ONCE = { "retry-after": "0" };
const raw = (status, body) => ({ status, body, headers: AT_ONCE });
const chosen = (message, more = {}) => raw(200, { choices: [{ message, finish_reason: "stop" }], ...more });

/** Each `turn` asks the model, and adds its answer and a result for each call to the conversation. */
function talkTo(url, provider = "openai", task = "task") {
  const model = new Model(endpointOf({ name: "m", url, provider }, {}, { DOJO_MODEL_KEY: "planted-key" }));
  onTestFinished(() => model.close());
  const conversation = new Conversation([{ type: "prompt", text: task }]);
  const { signal } = new AbortController();
  const turn = async () => {
    const request = { tools: [], mostTokens: 100_000, deadline: Date.now() + 60_000, signal, onRetry: async () => {} };
    const answer = await model.answer({ prompt: conversation.prompt("system"), ...request });
    conversation.add({ type: "model", ...answer, asText: false }, answer.reply);
    for (const each of answer.calls) conversation.add({ type: "tool", call: each, output: "{}" });
    return answer;
  };
  return { model, conversation, turn };
}

async function talk(script, provider = undefined, task = undefined) {
  const { url, requests } = await scriptedModel(script, provider);
  return { requests, ...talkTo(url, provider, task) };
}

describe("reasoning", () => {
  test("of Anthropic goes back signed, until a summary changes its past", async () => {
    const { turn, conversation, requests } = await talk(() => ({ ...call("read"), thought: "Hm." }), "anthropic");
    for (let turns = 0; turns < 3; turns++) await turn();
    conversation.add({ type: "summary", text: "gist", kept: 2 });
    for (let turns = 0; turns < 2; turns++) await turn();
    const thoughts = requests.map(({ body }) => JSON.stringify(body).split('"thinking":"Hm."').length - 1);
    expect(thoughts).toEqual([0, 1, 2, 0, 1]);
  });

  test.each([
    ["DeepSeek", { reasoning_content: "Hm." }, {}],
    ["Groq", { reasoning: "Hm." }, {}],
    ["OpenRouter", { reasoning_details: [{ type: "reasoning.encrypted", data: "x" }] }, {}],
    ["Gemini", {}, { extra_content: { google: { thought_signature: "x" } } }],
  ])("of %s goes back just as it came", async (_, ofMessage, ofCall) => {
    const tool_calls = [{ id: "a", type: "function", function: { name: "read", arguments: "{}" }, ...ofCall }];
    const message = { role: "assistant", content: null, tool_calls, ...ofMessage };
    const { turn, requests } = await talk([chosen(message)]);
    await turn();
    await turn();
    expect(requests[1].body.messages[2]).toEqual(message);
  });

  test("that was not kept is sent blank to a server that insists", async () => {
    const insisting = refuse(400, "The `reasoning_content` in the thinking mode must be passed back to the API.");
    const { turn, requests } = await talk([call("read"), insisting]);
    await turn();
    await turn();
    expect(requests.map(({ body }) => body.messages[2]?.reasoning_content)).toEqual([undefined, undefined, ""]);
  });
});

describe("the limit on an answer", () => {
  const limitsAfter = async (message) => {
    const { turn, requests } = await talk([refuse(400, message), call("read")]);
    await turn();
    await turn();
    return requests.map(({ body }) => body.max_tokens ?? `renamed ${body.max_completion_tokens}`);
  };

  test.each([
    [
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      [20_000, "renamed 20000", "renamed 20000"],
    ],
    ["max_tokens is too large: 20000. This model supports at most 16384 completion tokens", [20_000, 10_000, 10_000]],
    [
      "This model's maximum context length is 16384 tokens. However, you requested 21000 tokens (1000 in the messages, 20000 in the completion).",
      [20_000, 10_000, 20_000],
    ],
  ])("follows %j", async (message, limits) => {
    expect(await limitsAfter(message)).toEqual(limits);
  });
});

describe("a refusal", () => {
  test.each([
    ["too-long", refuse(400, "prompt is too long: 210000 tokens > 200000 maximum")],
    ["too-long", refuse(400, "Input tokens exceed the configured limit of 272000 tokens.")],
    ["too-long", refuse(400, "request (9061 tokens) exceeds the available context size (4096 tokens)")],
    ["too-long", refuse(400, "This model's maximum prompt length is 32768 but the request contains 34000 tokens.")],
    ["too-long", raw(400, { object: "error", message: "This model's maximum context length is 8192 tokens." })],
    ["too-long", raw(400, [{ error: { message: "The input token count exceeds the maximum number of tokens" } }])],
    ["too-long", raw(400, { error: { message: "Provider returned error", metadata: { raw: "prompt is too long" } } })],
    ["no-tools", refuse(500, "tools param requires --jinja flag")],
    ["no-tools", refuse(404, "No endpoints found that support tool use.")],
    ["no-tools", refuse(400, "Function tools with reasoning_effort are not supported for m in /v1/chat/completions.")],
    ["no-tools", raw(400, { object: "error", message: '"auto" tool choice requires --enable-auto-tool-choice' })],
    ["other", raw(429, { error: { message: "You exceeded your current quota", code: "insufficient_quota" } })],
    ["other", raw(429, { error: { message: "Limit", details: { error_code: "enforced_spend_limit_reached" } } })],
    ["other", refuse(500, "Broken", { "x-should-retry": "false" })],
    ["other", refuse(429, "Come back tomorrow", { "retry-after": "86400" })],
  ])("is %s, and is not tried again: %j", async (kind, reply) => {
    const { turn, requests } = await talk([reply]);
    await expect(turn()).rejects.toMatchObject({ kind });
    expect(requests).toHaveLength(1);
  });

  test.each([
    refuse(529, "Overloaded", AT_ONCE),
    refuse(429, "This would exceed the rate limit of 8,000 output tokens per minute", AT_ONCE),
    raw(200, { error: { code: 502, message: "Provider returned error" } }),
  ])("that may pass is tried six times, unchanged: %j", async (reply) => {
    const { turn, requests } = await talk(() => reply);
    await expect(turn()).rejects.toThrow(reply.message ?? reply.body.error.message);
    expect(requests.map(({ body }) => body)).toEqual(Array(6).fill(requests[0].body));
  });

  test("by redirect is named, and the key does not follow it", async () => {
    const elsewhere = await scriptedModel([]);
    const location = `${elsewhere.url}/v1/messages`;
    const { turn } = await talk([refuse(307, "Moved", { location })], "anthropic");
    await expect(turn()).rejects.toThrow(`answered 307: it redirects to ${location}`);
    expect(elsewhere.requests).toEqual([]);
  });

  test("of the connection is named, however many addresses the host has", async () => {
    await expect(talkTo(`http://localhost:${await freePort()}`).turn()).rejects.toThrow("ECONNREFUSED");
  });
});

describe.each(["openai", "anthropic"])("over %s", (provider) => {
  test("no odd name, blank text, flood of calls or half of a character spoils the next request", async () => {
    const calls = [["functions.read file"], ...Array(40).fill(["read"])].map(([name]) => [name, {}]);
    const { turn, conversation } = await talk([{ text: "\n", calls }, say("")], provider, "😀".slice(0, 1));
    expect((await turn()).calls).toHaveLength(32);
    conversation.add({ type: "prompt", text: "go on" });
    await turn();
    conversation.add({ type: "prompt", text: "go on" });
    expect((await turn()).text).toBe("Done.");
  });

  test.each(["cut", "declined"])("an answer that is %s is known as that", async (end) => {
    expect((await (await talk([{ text: "I", end }], provider)).turn()).end).toBe(end);
  });
});

test("calls with no id, or the same one, get their own", async () => {
  const tool_calls = ["", "a", "a"].map((id) => ({ id, function: { name: "read", arguments: "{}" } }));
  const { turn } = await talk([chosen({ tool_calls })]);
  await turn();
  expect((await turn()).text).toBe("Done.");
});

test("cached and hidden tokens count", async () => {
  const cached = { input_tokens: 1, cache_creation_input_tokens: 20, cache_read_input_tokens: 300, output_tokens: 4 };
  const anthropic = await talk([raw(200, { type: "message", content: [], usage: cached })], "anthropic");
  expect(await anthropic.turn()).toMatchObject({ inputTokens: 321, outputTokens: 4 });
  const usage = { prompt_tokens: 321, completion_tokens: 4, total_tokens: 375 };
  const openai = await talk([chosen({ content: "a" }, { usage })]);
  expect(await openai.turn()).toMatchObject({ inputTokens: 321, outputTokens: 54 });
});

test("Ollama is asked for its window, and a prompt that it has cut is refused", async () => {
  const counts = [3000, 4096];
  const answer = () => chosen({}, { system_fingerprint: "fp_ollama", usage: { prompt_tokens: counts.shift() } }).body;
  const models = [
    { name: "other:latest", context_length: 2048 },
    { name: "m:latest", context_length: 4096 },
  ];
  const { model, turn } = talkTo(
    await serve(({ url }, _, response) => response.end(JSON.stringify(url === "/api/ps" ? { models } : answer()))),
  );
  await turn();
  expect(model.windowTokens).toBe(4096);
  await expect(turn()).rejects.toThrow("OLLAMA_CONTEXT_LENGTH");
});
