import { isObject } from "../../core/json.ts";
import { type PageSubject, REPORT_ELEMENT, type Report } from "../../report/page-data.ts";
import { harmless } from "../../report/paint.ts";

export interface Problem {
  message: string;
  hint: string;
}

export type ApiOutcome<T> = { data: T; problem?: undefined } | { data?: undefined; problem: Problem };

export const STOPPED: Problem = {
  message: "The server has stopped.",
  hint: "Start it again with `dojo serve`. Jobs go on without it.",
};
const NOT_HELD: Problem = { message: "That is not in this report.", hint: "`dojo serve` shows all that is recorded." };

const embedded = document.getElementById(REPORT_ELEMENT)?.textContent;
/** Undefined where the Bridge serves the page. */
export const report = embedded ? parse<Report>(embedded) : undefined;

export function canShow(route: string): boolean {
  return report === undefined || Object.hasOwn(report.answers, route);
}

export async function read<T>(path: string): Promise<ApiOutcome<T>> {
  if (report === undefined) return outcomeOf(request(path));
  return canShow(path) ? { data: report.answers[path as PageSubject] as T } : { problem: NOT_HELD };
}

export function post<T>(path: string, body: object = {}): Promise<ApiOutcome<T>> {
  const headers = { "content-type": "application/json" };
  return outcomeOf(request(path, { method: "POST", headers, body: JSON.stringify(body) }));
}

export function request(path: string, options: RequestInit = {}): Promise<Response> {
  const authorization = `Bearer ${new URLSearchParams(location.search).get("token")}`;
  return fetch(`/api/${path}`, { ...options, headers: { ...options.headers, authorization } });
}

export async function outcomeOf<T>(asking: Response | Promise<Response>): Promise<ApiOutcome<T>> {
  try {
    const response = await asking;
    const text = await response.text();
    return response.ok ? { data: parse<T>(text) } : { problem: parse<{ error: Problem }>(text).error };
  } catch {
    return { problem: STOPPED };
  }
}

/** All data comes through here, so no view can forget to make control and bidi characters visible. */
function parse<T>(json: string): T {
  return JSON.parse(json, (key, value: unknown) => {
    if (typeof value === "string") return harmless(key === "log" ? value.replace(/\r(?!\n)/g, "\n") : value);
    if (key !== "facts" || !isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, fact]) => [harmless(name), fact]));
  });
}
