import { fileURLToPath } from "node:url";
import { parseFixtureRef } from "../../src/chaos/fixture-ref.ts";
import { FixtureLibrary, fixtureTexts } from "../../src/chaos/library.ts";

export const BUILT_IN = fixtureTexts(fileURLToPath(new URL("../../chaos", import.meta.url)));

/** Composes typed fixtures, given the texts of a repository's own. */
export function compose(typed, own = {}, lenient = false) {
  return new FixtureLibrary(BUILT_IN, new Map(Object.entries(own))).compose(
    [typed].flat().map(parseFixtureRef),
    lenient,
  );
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
