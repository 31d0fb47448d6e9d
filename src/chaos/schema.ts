import * as z from "zod/mini";
import { MOST_REPEATS } from "../config/settings.ts";
import { MOST_CONNECTIONS, MOST_FAULTS, size, text, timeout, usually, whole } from "../config/values.ts";

// The tables of a fixture's file. Each kind of fault has its own schema.

const prose = text("text in quotes", /^/);
const tables = (name: string) =>
  usually(z.array(z.record(z.string(), z.unknown()), { error: `tables, each headed [[${name}]]` }), []);

export const fileSchema = z.strictObject({
  description: usually(prose, ""),
  include: usually(z.array(text(), { error: 'a list such as ["tcp-latency:env=DATABASE_URL"]' }), []),
  repeat: z.optional(z.unknown()),
  parameters: usually(z.record(z.string(), z.unknown(), { error: "a table headed [parameters]" }), {}),
  limits: usually(z.record(z.string(), z.unknown(), { error: "a table headed [limits]" }), {}),
  service: tables("service"),
  fault: tables("fault"),
});
export const repeatSchema = z.strictObject({ repeat: z.optional(whole(1, MOST_REPEATS)) });
export const limitsSchema = z.partial(
  z.strictObject({
    time: timeout,
    faults: whole(1, MOST_FAULTS),
    connections: whole(1, MOST_CONNECTIONS),
    bytes: size(1),
  }),
);

export const parameterSchema = z.strictObject({
  about: usually(prose, ""),
  default: z.optional(z.union([z.string(), z.number(), z.boolean()], { error: "text in quotes, or a number" })),
});
