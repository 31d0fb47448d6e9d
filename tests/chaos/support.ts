import { fileURLToPath } from "node:url";
import { fixtureTexts, Library } from "../../src/chaos/library.ts";
import { parseSpec } from "../../src/chaos/spec.ts";

export const BUILT_IN = fixtureTexts(fileURLToPath(new URL("../../chaos", import.meta.url)));

/** Composes typed fixtures, given the texts of a repository's own. */
export function compose(typed, own = {}, lenient = false) {
  return new Library(BUILT_IN, new Map(Object.entries(own))).compose([typed].flat().map(parseSpec), lenient);
}

/** What the user is told. */
export function complaintOf(attempt) {
  try {
    attempt();
  } catch (error) {
    return `${error.message} ${error.hint}`;
  }
  return "no complaint";
}
