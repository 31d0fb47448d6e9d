import { DURATION_EXAMPLES, parseDurationMs } from "../core/duration.ts";
import { DojoError } from "../core/errors.ts";
import { type Command, type MetricSpec, WALL_TIME } from "../core/result.ts";
import { commandLine } from "../shell/quote.ts";

export const FORMATS = ["text", "json", "markdown"] as const;

/** A parsed command line, with each value checked as it is read. */
export class Flags {
  readonly #values: Record<string, unknown>;

  constructor(values: Record<string, unknown>) {
    this.#values = values;
  }

  isOn(name: string): boolean {
    return this.#values[name] === true;
  }

  /** True for `--name`, false for `--no-name`. */
  toggle(name: string): boolean | undefined {
    const value = this.#values[name];
    return typeof value === "boolean" ? value : undefined;
  }

  refuse(names: readonly string[], when: string): void {
    const given = names.find((name) => this.#values[name] !== undefined);
    if (given) throw new DojoError("usage", `--${given} cannot be used ${when}.`, "Leave it out.");
  }

  text(name: string): string | undefined {
    const value = this.#values[name];
    if (Array.isArray(value)) throw new DojoError("usage", `--${name} was given more than once.`, "Give it once.");
    return value === undefined ? undefined : String(value);
  }

  all(name: string): string[] {
    return [this.#values[name] ?? []].flat().map(String);
  }

  format(): (typeof FORMATS)[number] {
    return this.isOn("json") ? "json" : (this.choice("format", FORMATS) ?? "text");
  }

  /** `--metric` with its two companions. */
  metric(): MetricSpec | undefined {
    const name = this.text("metric");
    const effect = this.#read(
      "min-effect",
      "a number, or a percentage such as 5%",
      (text) => /^(\d+(?:\.\d+)?)(%?)$/.exec(text) ?? undefined,
    );
    const higherIsBetter = this.isOn("higher-is-better");
    if (name === undefined && !effect && !higherIsBetter) return undefined;
    if (!name)
      throw new DojoError(
        "usage",
        "No metric was named.",
        "Add --metric time, or --metric NAME for a number that the command prints.",
      );
    const [, amount, percent] = effect ?? (name === WALL_TIME ? ["", "5", "%"] : ["", "0", ""]);
    return { name, higherIsBetter, leastEffect: Number(amount), relative: percent === "%" };
  }

  choice<T extends string>(name: string, choices: readonly T[]): T | undefined {
    return this.#read(name, `one of ${choices.join(", ")}`, (text) => choices.find((choice) => choice === text));
  }

  integer(name: string, least: number, most: number): number | undefined {
    return this.#read(name, `a whole number from ${least} to ${most}`, (text) =>
      /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
    );
  }

  durationMs(name: string, leastMs = 1): number | undefined {
    return this.#read(name, `a time with its unit, ${DURATION_EXAMPLES}`, (text) => {
      const ms = parseDurationMs(text);
      return ms !== undefined && ms >= leastMs ? ms : undefined;
    });
  }

  /** What follows `--`: one word is a shell line, and several are a program with its arguments. */
  command(): Command | undefined {
    const words = ((this.#values["--"] ?? []) as unknown[]).map(String);
    if (words[0]?.trim() === "")
      throw new DojoError("usage", "The command after -- is empty.", "Give one, or leave out the --.");
    return words.length > 1 ? words : words[0];
  }

  /** A command given as an argument or after `--`, as one shell line. */
  line(name: string): string {
    const words = [...this.all(name), ...this.all("--")];
    if (words.join("").trim() === "") throw new DojoError("usage", "No command was given.", "Give one, in quotes.");
    return words.length > 1 ? commandLine(words) : (words[0] ?? "");
  }

  #read<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : parse(text);
    if (text === undefined || value !== undefined) return value;
    throw new DojoError("usage", `--${name} cannot be "${text}".`, `It takes ${expected}.`);
  }
}
