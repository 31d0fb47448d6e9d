import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import { escapeRegExp } from "../core/words.ts";

/** The TAP parser starts another of itself for each level of subtests, so the levels are bounded. */
const TAP_LINE = /^(?: {4}){0,32}(?:(?:not )?ok(?: .*)?|1\.\.\d+.*|# Subtest.*|TAP version \d+|Bail out!.*)$/gm;
const NUMBER = String.raw`[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d+)?`;
const LONGEST_LINE = 65_536;
const MOST_TAP_BYTES = 24 * 1024 * 1024;

/** Picks TAP lines and a metric out of a run's output as it streams, since the log keeps only its start and end. */
export class OutputScanner {
  /** The last value printed as `NAME=1.5`, `NAME: 1.5` or `"NAME": 1.5`. */
  metric: number | undefined;
  readonly #metricLine: RegExp | undefined;
  readonly #decoder = new StringDecoder();
  #tap: string[] | undefined = [];
  #tapBytes = 0;
  #partial = "";

  constructor(metricName: string | undefined) {
    this.#metricLine =
      metricName === undefined
        ? undefined
        : new RegExp(String.raw`(?<![\w.-])${escapeRegExp(metricName)}["']?[ \t]*[:=][ \t]*(${NUMBER})`, "gi");
  }

  add(chunk: Buffer): void {
    const text = this.#partial + this.#decoder.write(chunk);
    const end = text.lastIndexOf("\n") + 1;
    this.#partial = text.slice(end, end + LONGEST_LINE);
    this.#sift(text.slice(0, end));
  }

  /** Ends the stream. There are none if they were too many to keep. */
  tapLines(): string[] {
    this.#sift(this.#partial);
    this.#partial = "";
    return this.#tap?.flatMap((block) => block.split("\n")) ?? [];
  }

  #sift(raw: string): void {
    const text = raw.includes("\u001b") ? stripVTControlCharacters(raw) : raw;
    for (const [, value = ""] of this.#metricLine ? text.matchAll(this.#metricLine) : [])
      this.metric = Number(value.replaceAll(",", ""));
    const block = this.#tap && text.match(TAP_LINE)?.join("\n");
    if (!block) return;
    this.#tapBytes += block.length;
    // A copy, since a slice would keep the whole chunk alive.
    if (this.#tapBytes < MOST_TAP_BYTES) this.#tap?.push(Buffer.from(block).toString());
    else this.#tap = undefined;
  }
}
