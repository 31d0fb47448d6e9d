import type { FastifySchema } from "fastify";
import type { Actor } from "../../core/records.ts";

/** Where the Bridge was started, and by whom. */
export interface Served {
  cwd: string;
  by: Actor;
}

export interface ById {
  Params: { id: string };
}

export const text = { type: "string", maxLength: 100_000 } as const;
export const texts = { type: "array", items: text, maxItems: 64 } as const;
export const whole = (usual: number, minimum: number, maximum: number) =>
  ({ type: "integer", default: usual, minimum, maximum }) as const;
export const object = (properties: Record<string, object>, required: string[] = []) =>
  ({ type: "object", properties, required, additionalProperties: false }) as const;

/** For the OpenAPI description. `returns` says which of the command line's JSON the answer is. */
export function described(
  summary: string,
  returns: string,
  parts: Pick<FastifySchema, "body" | "querystring"> = {},
): { schema: FastifySchema } {
  return { schema: { summary, description: `Returns ${returns}.`, ...parts } };
}
