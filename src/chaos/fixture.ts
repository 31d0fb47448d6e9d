import * as z from "zod/mini";
import { MOST_REPEATS } from "../config/settings.ts";
import { TomlFile } from "../config/toml.ts";
import type { Fault, Limits, Service } from "../core/chaos.ts";
import { DojoError } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { suggest } from "../core/nearest.ts";
import { quote } from "../shell/quote.ts";
import { FAULTS } from "./faults/index.ts";
import { parseSpec, type Spec } from "./spec.ts";
import { line, MOST_CONNECTIONS, MOST_FAULTS, size, text, time, urlPath, usually, variable, whole } from "./values.ts";

const PLACEHOLDER = /\{\{\s*([\w-]+)\s*\}\}/g;
const SHELL_LINES = new Set(["start", "ready_command", "check"]);

const tables = (name: string) =>
  usually(z.array(z.record(z.string(), z.unknown()), { error: `tables, each headed [[${name}]]` }), []);
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const parameter = z.union([scalar, z.strictObject({ about: z.optional(z.string()), default: z.optional(scalar) })], {
  error: 'a table of defaults, each a value or { default = VALUE, about = "..." }',
});

const fileSchema = z.strictObject({
  description: usually(text(), ""),
  include: usually(z.array(text(), { error: 'a list such as ["tcp-latency:env=DATABASE_URL"]' }), []),
  repeat: z.optional(z.unknown()),
  parameters: usually(z.record(z.string(), parameter, { error: "a table headed [parameters]" }), {}),
  limits: usually(z.record(z.string(), z.unknown(), { error: "a table headed [limits]" }), {}),
  service: tables("service"),
  fault: tables("fault"),
});
const repeatSchema = z.strictObject({ repeat: z.optional(whole(1, MOST_REPEATS)) });
const limitsSchema = z.partial(
  z.strictObject({ time, faults: whole(1, MOST_FAULTS), connections: whole(1, MOST_CONNECTIONS), bytes: size(1) }),
);
const serviceSchema = z.strictObject({
  name: text("a name of letters, digits and hyphens", /^(?!command$)[A-Za-z][\w-]*$/),
  start: line,
  ready_path: z.optional(urlPath),
  ready_line: z.optional(text()),
  ready_command: z.optional(line),
  ready_timeout: usually(time, 30_000),
  exports: usually(z.record(variable, text(), { error: 'a table such as { DB_URL = "redis://127.0.0.1:$PORT" }' }), {}),
  calm: usually(z.boolean({ error: "true or false" }), false),
});

export interface Parameter {
  name: string;
  about: string;
  /** Null where it must be given. */
  default: string | null;
}

export interface Filled {
  includes: Spec[];
  repeat: number | undefined;
  limits: Partial<Limits>;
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
    this.#content = this.#check(fileSchema, this.#file.table());
    this.description = this.#content.description;
    this.parameters = Object.entries(this.#content.parameters).map(([name, declared]) => {
      const { about = "", default: value } = typeof declared === "object" ? declared : { default: declared, about: "" };
      return { name, about, default: value === undefined ? null : String(value) };
    });
  }

  /** With `lenient`, what depends on a parameter that has no value goes unchecked. */
  fill(given: Spec["values"], lenient = false): Filled {
    const values = this.#valuesFrom(given, lenient);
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
      includes: include
        .map(parseSpec)
        .map((spec) => ({ ...spec, values: this.#substitute(spec.values, values, 0) as Spec["values"] })),
      repeat: read(repeatSchema, { repeat }).repeat,
      limits: { ...counts, ...(timeMs && { timeMs }) },
      services: service.map((table, at) => read(serviceSchema, table, this.#file.lineOfTable("service", at))),
      faults: fault.map(({ kind, ...table }, at) => {
        const from = this.#file.lineOfTable("fault", at);
        const known = Object.hasOwn(FAULTS, String(kind)) ? FAULTS[String(kind)] : undefined;
        if (known) return { kind: String(kind), ...read(known.schema, table, from) };
        const problem = kind === undefined ? 'this fault has no "kind"' : `"kind" cannot be "${kind}"`;
        throw this.#file.refuse(
          kind === undefined ? from : this.#file.lineOf("kind", from),
          problem,
          suggest(String(kind), Object.keys(FAULTS)),
        );
      }),
    };
  }

  #valuesFrom(given: Spec["values"], lenient: boolean): Map<string, string | null> {
    const names = this.parameters.map(({ name }) => name);
    const unknown = Object.keys(given).find((key) => !names.includes(key));
    if (unknown)
      throw new DojoError("bad_fixture", `${this.path} has no parameter "${unknown}".`, suggest(unknown, names));
    const lacking = this.parameters.find((each) => each.default === null && !given[each.name]);
    if (lacking && !lenient) {
      const about = lacking.about && `: ${lacking.about}`;
      throw new DojoError(
        "bad_fixture",
        `${this.name} needs its parameter "${lacking.name}"${about}.`,
        `Write ${this.name}:${lacking.name}=VALUE.`,
      );
    }
    return new Map(this.parameters.map(({ name, default: usual }) => [name, given[name] ?? usual]));
  }

  /** A key that is one empty parameter is left out. Within a shell line a value is quoted, so that it stays one word. */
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
      return filled === "" && value !== "" ? [] : [[key, filled]];
    });
    return Object.fromEntries(entries);
  }

  #check<Schema extends z.ZodMiniObject>(
    schema: Schema,
    table: JsonObject,
    origin: Origin = { raw: table, given: {}, from: 0 },
  ): z.output<Schema> {
    const result = schema.safeParse(table);
    if (result.success) return result.data;
    const { raw, given, from, lenient } = origin;
    const parametersOf = (key: string): string[] =>
      [...String(raw[key]).matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
    const issues = result.error.issues.filter(
      ({ path }) => !parametersOf(String(path[0])).some((name) => lenient?.get(name) === null),
    );
    const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
    if (issue === undefined) return table as z.output<Schema>;
    const key = String(issue.code === "unrecognized_keys" ? issue.keys[0] : issue.path[0]);
    const at = this.#file.lineOf(key, from);
    if (issue.code === "unrecognized_keys")
      throw this.#file.refuse(at, `there is no key "${key}"`, suggest(key, Object.keys(schema.shape)));

    const value = table[key];
    const hint =
      issue.code === "invalid_value" ? suggest(String(value), issue.values.map(String)) : `It takes ${issue.message}.`;
    const typed = parametersOf(key).find((name) => name in given);
    if (typed)
      throw new DojoError("bad_fixture", `The parameter "${typed}" of ${this.name} cannot be "${given[typed]}".`, hint);
    if (value === undefined) throw this.#file.refuse(from || undefined, `"${key}" is missing`, hint);
    throw this.#file.refuse(at, `"${key}" cannot be ${JSON.stringify(value).slice(0, 80)}`, hint);
  }
}

interface Origin {
  raw: JsonObject;
  given: Spec["values"];
  /** The line where its table starts. */
  from: number | undefined;
  lenient?: ReadonlyMap<string, string | null>;
}
