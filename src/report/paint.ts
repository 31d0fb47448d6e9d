import { styleText } from "node:util";
import type { Verdict } from "../core/result.ts";

export type Style = "bold" | "dim" | "green" | "red" | "yellow" | "cyan";
export type Paint = (style: Style, text: string) => string;

export const VERDICT_STYLES: Record<Verdict, Style> = {
  improved: "green",
  unchanged: "cyan",
  regressed: "red",
  failing: "red",
  review: "yellow",
  partial: "yellow",
  inconclusive: "yellow",
};

export const VERDICT_WIDTH = "inconclusive".length;

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== "dumb";
}

export function painterFor(stream: NodeJS.WriteStream): Paint {
  if (!isTerminal(stream) || process.env.NO_COLOR) return (_, text) => text;
  return (style, text) => styleText(style, text, { validateStream: false });
}

/** Names and logs come from the code under trial, which must not be able to steer the terminal. */
export function harmless(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\uFFFD");
}

export function oneLine(text: string): string {
  return harmless(text).replace(/\s*\n\s*/g, " ");
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

const DIFF_STYLES: [RegExp, Style][] = [
  [/^(?:diff|\+\+\+|---) /, "bold"],
  [/^\+/, "green"],
  [/^-/, "red"],
  [/^@@/, "cyan"],
];

export function renderDiff(diff: string, paint: Paint): string {
  return harmless(diff).replace(/^.+$/gm, (line) => {
    const style = DIFF_STYLES.find(([start]) => start.test(line))?.[1];
    return style ? paint(style, line) : line;
  });
}
