export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** For other tools' files, whose faults are for those tools to report. */
export function parseObject(text: string | undefined): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text ?? "");
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function objectAt(parent: JsonObject | undefined, key: string): JsonObject {
  const value = parent?.[key];
  return isObject(value) ? value : {};
}

/** Of tables and lists in a settings file. Whatever walks or prints a deeper value could overflow the stack. */
export const MOST_LEVELS = 64;

export function isTooDeep(value: unknown, levelsLeft = MOST_LEVELS): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}

/** For JSON that will be written out again, which one nested without end would not survive. */
export function parseShallowObject(text: string | undefined): JsonObject | undefined {
  const value = parseObject(text);
  return isTooDeep(value) ? undefined : value;
}
