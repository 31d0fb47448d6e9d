const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const TERM = /(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)\s*/g;

/** Of a time, a size or a range. It keeps the number finite, and the matching quick. */
export const LONGEST_AMOUNT = 100;
export const DURATION_EXAMPLES = "such as 500ms, 30s, 10m or 1h30m";

/** Reads "90s" or "1h30m". A bare number is refused, because its unit would be a guess. */
export function parseDurationMs(text: string): number | undefined {
  const typed = text.trim().toLowerCase();
  if (typed === "" || typed.length > LONGEST_AMOUNT || typed.replace(TERM, "") !== "") return undefined;
  let total = 0;
  for (const [, amount, unit = ""] of typed.matchAll(TERM)) total += Number(amount) * (UNIT_MS[unit] ?? 0);
  return total;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  return `${Math.floor(seconds / 60)} min${seconds % 60 === 0 ? "" : ` ${seconds % 60} s`}`;
}
