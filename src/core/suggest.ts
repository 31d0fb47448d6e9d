import leven from "leven";

const MOST_LISTED = 16;

/** A hint for a mistyped name. */
export function suggest(typed: string, valid: readonly string[]): string {
  const [nearest] = valid.toSorted((a, b) => leven(typed.slice(0, 100), a) - leven(typed.slice(0, 100), b));
  if (nearest === undefined) return "It takes none.";
  return `Did you mean "${nearest}"?${valid.length > 1 && valid.length <= MOST_LISTED ? ` The choices are ${valid.join(", ")}.` : ""}`;
}
