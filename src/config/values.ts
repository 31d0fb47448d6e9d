import * as z from "zod/mini";
import { DURATION_EXAMPLES, LONGEST_AMOUNT, parseDurationMs } from "../core/duration.ts";

// The values of a fixture or a service. A parameter arrives as text, so each type takes that too.
// Each error names what its key takes.

export const LONGEST_MS = 3_600_000;
export const MOST_FAULTS = 100_000;
export const MOST_CONNECTIONS = 4096;
const MOST_BYTES = 64e9;

const UNIT_BYTES: Record<string, number> = {
  "": 1,
  b: 1,
  kb: 1e3,
  mb: 1e6,
  gb: 1e9,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
};

export function parseBytes(text: string): number | undefined {
  if (text.length > LONGEST_AMOUNT) return undefined;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]{0,3})$/.exec(text.trim().toLowerCase()) ?? [];
  const factor = UNIT_BYTES[unit];
  return amount === undefined || factor === undefined ? undefined : Math.round(Number(amount) * factor);
}

function amount(error: string, parse: (text: string) => number | undefined, least: number, most: number) {
  const typed = z.union([z.string(), z.number()], { error });
  const within = z.number({ error }).check(z.gte(least, { error }), z.lte(most, { error }));
  return z.pipe(
    z.pipe(
      typed,
      z.transform((value) => parse(String(value))),
    ),
    within,
  );
}

export const whole = (least: number, most: number) =>
  amount(
    `a whole number from ${least} to ${most}`,
    (text) => (/^\d+$/.test(text) ? Number(text) : undefined),
    least,
    most,
  );
export const share = amount("a number from 0 to 1", (text) => (text.trim() ? Number(text) : undefined), 0, 1);
const timeFrom = (leastMs: number) =>
  amount(
    `a time from ${leastMs}ms to 1h, ${DURATION_EXAMPLES}`,
    (text) => (text === "0" ? 0 : parseDurationMs(text)),
    leastMs,
    LONGEST_MS,
  );
export const time = timeFrom(0);
export const timeout = timeFrom(1);
export const size = (least = 0) =>
  amount(`a size from ${least}B to 64GB, such as 512B, 64kB or 2MB`, parseBytes, least, MOST_BYTES);

export const text = (error = "text in quotes", pattern = /\S/) =>
  z.pipe(
    z.pipe(z.union([z.string(), z.number()], { error }), z.transform(String)),
    z.string().check(z.regex(pattern, { error })),
  );
export const line = text("a shell line in quotes");
export const variable = text("a variable's name, such as DATABASE_URL", /^[A-Za-z_]\w*$/);
export const urlPath = text("a path that starts with /", /^\/[!-~]*$/);
export const usually = z._default;

/** Which calls, connections or requests a fault takes. With none of these, all. */
export const selection = {
  first: z.optional(whole(0, MOST_FAULTS)),
  after: z.optional(whole(0, MOST_FAULTS)),
  probability: z.optional(share),
};

export interface Selection {
  first?: number;
  after?: number;
  probability?: number;
}

export function describeSelection({ first, after, probability }: Selection, events: string): string {
  if (probability === undefined && first === 1 && !after) return `the first ${events.replace(/s\b/, "")}`;
  const which =
    probability !== undefined
      ? `${Number((probability * 100).toFixed(2))}% of`
      : first === undefined
        ? "all"
        : `the first ${first}`;
  return `${which} ${events}${after ? ` after ${after}` : ""}`;
}
