import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import type { Job, JobOutcome } from "../core/job.ts";
import { parseObject } from "../core/json.ts";

const TRIES = 3;
const TIMEOUT_MS = 10_000;

/** What leaves: no log, diff or path. */
export interface News extends Pick<Job, "id" | "kind" | "title" | "schedule">, Omit<JobOutcome, "result"> {
  repository: string;
}

const lineOf = ({ repository, title, summary, id }: News): string =>
  `Dojo in ${repository}: ${title}\n${summary}\ndojo wait ${id}`;

/** In either chat, angle brackets could mention everyone. */
const BODIES = {
  json: (news: News) => news,
  slack: (news: News) => ({
    text: lineOf(news).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    mrkdwn: false,
    unfurl_links: false,
  }),
  feishu: (news: News) => ({ msg_type: "text", content: { text: lineOf(news).replaceAll("<", "\uff1c") } }),
};

export type WebhookFormat = keyof typeof BODIES;

/** Resolves with why it was not delivered, if it was not. The URL is a secret, so that never names it. */
export async function deliver(url: string, format: WebhookFormat, news: News): Promise<string | undefined> {
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(BODIES[format](news)),
    redirect: "error",
  } as const;
  for (let tries = 1; ; tries++) {
    let cause: string;
    try {
      const response = await fetch(url, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) });
      // Feishu answers 200 to a message that it refuses.
      const { code, msg } = (format === "feishu" && parseObject(await response.text())) || {};
      if (response.ok) return code ? `it answered: ${msg}` : undefined;
      cause = `it answered ${response.status}`;
      if (response.status < 500 && response.status !== 429) return cause;
    } catch (error) {
      cause = messageOf(error).replaceAll(url, "the webhook");
    }
    if (tries === TRIES) return cause;
    await sleep(1000 * tries);
  }
}
