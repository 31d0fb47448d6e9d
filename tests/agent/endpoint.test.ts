import { describe, expect, test } from "vitest";
import { endpointOf } from "../../src/agent/builtin/endpoint.ts";

describe("the endpoint", () => {
  const KEYS = { OPENAI_API_KEY: "openai", ANTHROPIC_API_KEY: "anthropic" };
  const at = (url, env = KEYS, provider = undefined) => endpointOf({ name: "m", url, provider }, {}, env);

  test("comes from the flags, then the environment, then the settings", () => {
    const [settings, env] = [
      { model: "set", model_url: "http://set" },
      { DOJO_MODEL: "env", DOJO_MODEL_URL: "http://env" },
    ];
    expect(endpointOf({}, settings, {})).toMatchObject({ name: "set", url: "http://set/v1" });
    expect(endpointOf({ name: "flag" }, settings, env)).toMatchObject({ name: "flag", url: "http://env/v1" });
  });

  test("is Anthropic's for a Claude model, unless a URL is given", () => {
    expect(endpointOf({ name: "claude-x" }, {}, KEYS)).toMatchObject({ provider: "anthropic", key: "anthropic" });
    expect(endpointOf({ name: "claude-x", url: "http://localhost" }, {}, KEYS).provider).toBe("openai");
    expect(at("https://api.anthropic.com")).toMatchObject({ provider: "anthropic", key: "anthropic" });
  });

  test.each([
    ["http://localhost:11434/", "openai", "http://localhost:11434/v1"],
    ["http://localhost/v1/chat/completions", "openai", "http://localhost/v1"],
    ["https://a.example/api/v4", "openai", "https://a.example/api/v4"],
    ["https://a.example/anthropic", "anthropic", "https://a.example/anthropic/v1"],
  ])("%s of %s is %s", (typed, provider, url) => {
    expect(at(typed, KEYS, provider).url).toBe(url);
  });

  test.each([
    [undefined, "openai"],
    ["http://127.0.0.1:8000", "openai"],
    ["https://other.example", undefined],
    ["https://localhost.example", undefined],
    ["https://127.0.0.1.example", undefined],
    ["http://192.168.1.5", undefined],
  ])("at %s gets the provider's key %s, and always Dojo's own", (url, key) => {
    expect(at(url).key).toBe(key);
    expect(at(url, { ...KEYS, DOJO_MODEL_KEY: "own" }).key).toBe("own");
  });

  test("is waited for longer if it is local", () => {
    const urls = ["http://localhost", "http://10.0.0.2", "http://gpu-box", "https://a.example"];
    expect(urls.map((url) => at(url).timeoutMs / 60_000)).toEqual([30, 30, 30, 10]);
    expect(endpointOf({ name: "m" }, { model_timeout: 5, model_tool_calls: "text" }, KEYS)).toMatchObject({
      timeoutMs: 5,
      callsAsText: true,
    });
  });

  test("is refused with the reason", () => {
    expect(() => endpointOf({}, {}, KEYS)).toThrow("There is no proposer.");
    expect(() => at(undefined, {})).toThrow("OPENAI_API_KEY is not set.");
    for (const url of ["localhost:11434", "https://me:secret@a.example", "https://a.example/v1?key=secret"])
      expect(() => at(url)).toThrow("must start with http");
  });
});
