import * as z from "zod/mini";
import { line, text, timeout, urlPath, usually, variable } from "./values.ts";

export const BUILT_IN_SERVICES = ["postgres", "mysql", "mariadb", "redis", "valkey"] as const;
export type BuiltInName = (typeof BUILT_IN_SERVICES)[number];

/** A service as a fixture or the `services` setting declares it. */
export const serviceSchema = z.strictObject({
  name: text("a name of letters, digits and hyphens", /^(?!command$)[A-Za-z][\w-]*$/),
  start: line,
  ready_path: z.optional(urlPath),
  ready_line: z.optional(text()),
  ready_command: z.optional(line),
  ready_timeout: usually(timeout, 30_000),
  exports: usually(z.record(variable, text(), { error: 'a table such as { DB_URL = "redis://127.0.0.1:$PORT" }' }), {}),
  calm: usually(z.boolean({ error: "true or false" }), false),
});

const ENTRY = `${BUILT_IN_SERVICES.map((name) => `"${name}"`).join(", ")}, or a table with a name and a start line`;
const entry = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" && isBuiltIn(value) ? { name: value } : value)),
  z
    .strictObject({ ...serviceSchema.shape, start: z.optional(line) }, { error: ENTRY })
    .check(z.refine(({ name, start }) => start !== undefined || isBuiltIn(name), { error: ENTRY })),
);

/** The setting. An entry with no start line is a built-in service. */
export const services = z.array(entry, { error: 'a list such as ["postgres", "redis"]' }).check(
  z.refine((entries) => new Set(entries.map(({ name }) => name)).size === entries.length, {
    error: "a list that names each service once",
  }),
);

export function isBuiltIn(name: string): name is BuiltInName {
  return (BUILT_IN_SERVICES as readonly string[]).includes(name);
}
