import { messageOf } from "../../core/errors.ts";
import { isObject, type JsonObject, objectAt, parseObject } from "../../core/json.ts";

/** No code is common to all servers, so each kind is known by their words. The first that fits counts. */
const KINDS = {
  "no-tools":
    /does not support tool|support tool use|tools? (?:param|choice|use|calling|with reasoning_effort).{0,40}(?:requires|not supported)|unsupported param.{0,10}tools/i,
  "limit-renamed": /use .?max_completion_tokens/i,
  "wants-reasoning": /reasoning_content.{0,40}must be passed back|reasoning_content is missing/i,
  "too-long":
    /context[ _](?:length|size|window|limit)|(?:prompt|input) is too long|maximum (?:prompt|input|model) length|input tokens? (?:count|exceed)|request[ _]too[ _]large/i,
};
const ABOUT_ANSWER_LIMIT = /max_(?:completion_)?tokens|in the (?:completion|output)|output tokens/i;
const OUT_OF_CREDIT = /insufficient_quota|enforced_spend_limit_reached/;
const NO_SERVER = /^(?:ECONNREFUSED|ENOTFOUND|ERR_SSL_)|CERT|UNABLE_TO_VERIFY/;
const MOST_TRIES = 6;

/** The endpoint will not answer this request. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly kind: keyof typeof KINDS | "other",
  ) {
    super(message);
  }
}

export interface ModelFailure {
  status: number | undefined;
  said: string;
  kind: Refusal["kind"];
  /** A lower limit on the answer may get the request through. */
  blamesLimit: boolean;
  /** How often the same request is worth sending in all. */
  mostTries: number;
  retryAfterMs: number | undefined;
}

/** Reads an error of the SDK, which itself finds a server's message only in OpenAI's or Anthropic's own shape. */
export function modelFailureOf(error: unknown): ModelFailure {
  const given = isObject(error) ? error : {};
  const status = typeof given.statusCode === "number" ? given.statusCode : undefined;
  const body = typeof given.responseBody === "string" ? given.responseBody.trim() : "";
  const headers = objectAt(given, "responseHeaders");
  const code = `${objectAt(given, "cause").code ?? ""}`;
  const said =
    typeof headers.location === "string"
      ? `it redirects to ${headers.location}. If you trust that, give it as the model's URL`
      : messageIn(body) || (messageOf(error).includes(code) ? messageOf(error) : `${messageOf(error)} ${code}`);
  const kind = (Object.keys(KINDS) as (keyof typeof KINDS)[]).find((each) => KINDS[each].test(said)) ?? "other";
  const mayPass =
    kind === "other" &&
    headers["x-should-retry"] !== "false" &&
    !OUT_OF_CREDIT.test(body) &&
    (status === undefined || status < 300 || [408, 409, 429].includes(status) || status >= 500);
  return {
    status,
    said,
    kind,
    blamesLimit: !mayPass && ABOUT_ANSWER_LIMIT.test(said),
    mostTries: !mayPass ? 1 : NO_SERVER.test(code) ? 2 : MOST_TRIES,
    retryAfterMs: retryAfterMs(headers),
  };
}

/** OpenRouter has its own message, and beside it that of the provider behind it. */
function messageIn(body: string): string {
  const error = objectAt(parseObject(body), "error");
  if (typeof error.message !== "string") return body.replace(/\s+/g, " ");
  const { raw } = objectAt(error, "metadata");
  return typeof raw === "string" ? `${error.message}: ${raw}` : error.message;
}

function retryAfterMs({ "retry-after": value }: JsonObject): number | undefined {
  if (typeof value !== "string") return undefined;
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
