import { DAMAGED_VALUE } from "./errors.ts";

/** Dojo wrote this text, so one that does not parse was damaged afterwards. SQLite keeps no checksum that would tell. */
export function parseStored<T>(text: string): T {
  try {
    return JSON.parse(text) as T;
  } catch (cause) {
    // The parser's own message would quote the value.
    throw Object.assign(new Error("a value in it is not JSON", { cause }), { code: DAMAGED_VALUE });
  }
}
