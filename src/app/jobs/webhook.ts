import { unescape as percentDecode } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, systemCodeOf } from "../../core/errors.ts";
import type { Job, JobOutcome } from "../../core/job.ts";
import { parseObject } from "../../core/json.ts";

const TRIES = 3;
const TIMEOUT_MS = 10_000;
const LONGEST_WAIT_S = 60;

/** What leaves: no log, diff or path. */
export interface Notification extends Pick<Job, "id" | "kind" | "title" | "schedule">, Omit<JobOutcome, "result"> {
  repository: string;
}

const lineOf = ({ repository, title, summary, id }: Notification): string =>
  `Dojo in ${repository}: ${title}\n${summary}\ndojo wait ${id}`;

/** In either chat, angle brackets could mention everyone. */
const BODIES = {
  json: (notification: Notification) => notification,
  slack: (notification: Notification) => ({
    text: lineOf(notification).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    mrkdwn: false,
    unfurl_links: false,
  }),
  feishu: (notification: Notification) => ({
    msg_type: "text",
    content: { text: lineOf(notification).replaceAll("<", "\uff1c") },
  }),
};

export type WebhookFormat = keyof typeof BODIES;

/** Resolves with why it was not delivered, if it was not. The URL is a secret, so that never names it. */
export async function deliver(
  url: string,
  format: WebhookFormat,
  notification: Notification,
): Promise<string | undefined> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return "its URL is not an http:// or https:// one";
  const target = new URL(url);
  const headers = new Headers({ "content-type": "application/json" });
  // `fetch` refuses a URL that holds a user or a password.
  if (target.username || target.password) {
    const login = Buffer.from(percentDecode(`${target.username}:${target.password}`));
    headers.set("authorization", `Basic ${login.toString("base64")}`);
    [target.username, target.password] = ["", ""];
  }
  const request = {
    method: "POST",
    headers,
    body: JSON.stringify(BODIES[format](notification)),
    redirect: "manual",
  } as const;
  for (let tries = 1; ; tries++) {
    let cause: string;
    let waitS = tries;
    try {
      const response = await fetch(target, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) });
      const answer = await response.text();
      // Feishu answers 200 to a message that it refuses.
      const { code, msg } = (format === "feishu" && parseObject(answer)) || {};
      if (response.ok) return code ? `it answered: ${msg}` : undefined;
      cause = `it answered ${response.status}`;
      if (response.status < 500 && response.status !== 429) return cause;
      waitS = Math.min(Number(response.headers.get("retry-after")) || waitS, LONGEST_WAIT_S);
    } catch (error) {
      // `fetch` itself says only that it failed.
      const reason = (error instanceof Error && error.cause) || error;
      cause = systemCodeOf(reason) ?? messageOf(reason);
    }
    if (tries === TRIES) return cause;
    await sleep(1000 * waitS);
  }
}
