import * as z from "zod/mini";
import { mistakeIn } from "../config/mistake.ts";
import { serviceSchema } from "../config/services.ts";
import { LARGEST_FILE, TomlFile } from "../config/toml.ts";
import type { ChaosLimits, Fault, Service } from "../core/chaos.ts";
import { DojoError } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { suggest } from "../core/suggest.ts";
import { quote } from "../shell/quote.ts";
import { FAULTS, kindOf } from "./faults/index.ts";
import { type FixtureRef, parseFixtureRef } from "./fixture-ref.ts";
import { fileSchema, limitsSchema, parameterSchema, repeatSchema } from "./schema.ts";

const PLACEHOLDER = /\{\{\s*([\w-]+)\s*\}\}/g;
const SHELL_LINES = new Set(["start", "ready_command", "check"]);
const MOST_PARAMETERS = 100;
const kindSchema = z.object({ kind: z.enum(Object.keys(FAULTS)) });

export interface Parameter {
  name: string;
  about: string;
  /** Null where it must be given. */
  default: string | null;
}

export interface Filled {
  /** Every parameter has a value, so all of it has been checked. */
  isComplete: boolean;
  includes: FixtureRef[];
  repeat: number | undefined;
  limits: Partial<ChaosLimits>;
  services: Service[];
  faults: Fault[];
}

/** One TOML file of faults. A mistake in it is named by file, line and key. */
export class Fixture {
  readonly description: string;
  readonly parameters: Parameter[];
  readonly #file: TomlFile;
  readonly #content: z.output<typeof fileSchema>;

  constructor(
    readonly name: string,
    readonly text: string,
    readonly path: string,
  ) {
    this.#file = new TomlFile(text, path, "bad_fixture");
    this.#content = this.#file.check(fileSchema, this.#file.table());
    this.description = this.#content.description;
    if (Object.keys(this.#content.parameters).length > MOST_PARAMETERS)
      throw this.#file.refuse(
        this.#file.lineOf("parameters"),
        `it has more than ${MOST_PARAMETERS} parameters`,
        "Split it.",
      );
    this.parameters = Object.entries(this.#content.parameters).map(([name, declared]) => {
      const table = isObject(declared) ? declared : { default: declared };
      const line = this.#file.lineOf(name, this.#file.lineOf("parameters"));
      const { about, default: value } = this.#file.check(parameterSchema, table, line);
      return { name, about, default: value === undefined ? null : String(value) };
    });
  }

  /** With `lenient`, what depends on a parameter that has no value goes unchecked. */
  fill(given: FixtureRef["values"], lenient = false): Filled {
    const values = this.#valuesFrom(given, lenient);
    // A long value in many places multiplies, and again in each include.
    if (parametersIn(this.text).reduce((sum, name) => sum + (values.get(name)?.length ?? 0), 0) > LARGEST_FILE)
      throw this.#file.refuse(undefined, "its parameters fill in over 256 kB", "Shorten them.");
    const read = <Schema extends z.ZodMiniObject>(schema: Schema, table: JsonObject, from = 0): z.output<Schema> =>
      this.#check(schema, this.#substitute(table, values, from), {
        raw: table,
        given,
        from,
        lenient: lenient ? values : undefined,
      });
    const { include, repeat, limits, service, fault } = this.#content;
    const { time: timeMs, ...counts } = read(limitsSchema, limits, this.#file.lineOf("limits"));
    return {
      isComplete: ![...values.values()].includes(null),
      includes: include
        .map((typed) => this.including(() => parseFixtureRef(typed)))
        .map((ref) => ({ ...ref, values: this.#substitute(ref.values, values, 0) as FixtureRef["values"] })),
      repeat: read(repeatSchema, { repeat }).repeat,
      limits: { ...counts, ...(timeMs && { timeMs }) },
      services: service.map((table, at) => read(serviceSchema, table, this.#file.lineOfTable("service", at))),
      faults: fault.map(({ kind: typed, ...table }, at) => {
        const from = this.#file.lineOfTable("fault", at);
        const { kind } = this.#file.check(kindSchema, { kind: typed }, from);
        return { kind, ...read(kindOf({ kind }).schema, table, from) };
      }),
    };
  }

  /** Lays a mistake in what this file includes at the line that includes it. */
  including<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof DojoError)) throw error;
      throw this.#file.refuse(
        this.#file.lineOf("include"),
        `in "include": ${error.message.replace(/\.$/, "")}`,
        error.hint,
      );
    }
  }

  #valuesFrom(given: FixtureRef["values"], lenient: boolean): Map<string, string | null> {
    const names = this.parameters.map(({ name }) => name);
    const unknown = Object.keys(given).find((key) => !names.includes(key));
    if (unknown)
      throw new DojoError("bad_fixture", `${this.path} has no parameter "${unknown}".`, suggest(unknown, names));
    const lacking = this.parameters.find((each) => each.default === null && !Object.hasOwn(given, each.name));
    if (lacking && !lenient) {
      const about = lacking.about && `: ${lacking.about}`;
      throw new DojoError(
        "bad_fixture",
        `${this.name} needs its parameter "${lacking.name}"${about}.`,
        `Write ${this.name}:${lacking.name}=VALUE.`,
      );
    }
    return new Map(
      this.parameters.map(({ name, default: usual }) => [
        name,
        Object.hasOwn(given, name) ? (given[name] ?? null) : usual,
      ]),
    );
  }

  /** A key that is one optional, empty parameter is left out. In a shell line a value is quoted, to stay one word. */
  #substitute(table: JsonObject, values: ReadonlyMap<string, string | null>, from: number): JsonObject {
    const entries = Object.entries(table).flatMap(([key, value]) => {
      if (isObject(value)) return [[key, this.#substitute(value, values, from)]];
      if (typeof value !== "string") return [[key, value]];
      const filled = value.replace(PLACEHOLDER, (placeholder, name: string) => {
        if (!values.has(name))
          throw this.#file.refuse(
            this.#file.lineOf(key, from),
            `"${key}" names no parameter: ${placeholder}`,
            suggest(name, [...values.keys()]),
          );
        const replacement = values.get(name) ?? "";
        return SHELL_LINES.has(key) && placeholder !== value ? quote(replacement) : replacement;
      });
      const isMeant = this.parameters.some(
        (each) => each.default === null && values.get(each.name) === "" && parametersIn(value).includes(each.name),
      );
      return filled === "" && value !== "" && !isMeant ? [] : [[key, filled]];
    });
    return Object.fromEntries(entries);
  }

  #check<Schema extends z.ZodMiniObject>(schema: Schema, table: JsonObject, origin: Origin): z.output<Schema> {
    const result = schema.safeParse(table);
    if (result.success) return result.data;
    const { raw, given, from, lenient } = origin;
    const usedAt = ([key]: readonly PropertyKey[]): string[] => parametersIn(raw[String(key)]);
    const issues = result.error.issues.filter(({ path }) => !usedAt(path).some((name) => lenient?.get(name) === null));
    if (issues[0] === undefined) return table as z.output<Schema>;
    const mistake = mistakeIn(schema, table, issues);
    const isStray = issues.some(({ code }) => code === "unrecognized_keys");
    const typed = isStray ? undefined : usedAt(issues[0].path).find((name) => Object.hasOwn(given, name));
    if (typed === undefined) throw this.#file.blame(mistake, from);
    throw new DojoError(
      "bad_fixture",
      `The parameter "${typed}" of ${this.name} cannot be "${given[typed]}".`,
      mistake.hint,
    );
  }
}

interface Origin {
  raw: JsonObject;
  given: FixtureRef["values"];
  /** The line where its table starts. */
  from: number | undefined;
  lenient?: ReadonlyMap<string, string | null>;
}

function parametersIn(value: unknown): string[] {
  return typeof value === "string" ? [...value.matchAll(PLACEHOLDER)].map(([, name = ""]) => name) : [];
}
