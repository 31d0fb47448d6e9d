import fc from "fast-check";
import { DojoError } from "../../src/core/errors.ts";

export function holds(property, numRuns = 150) {
  fc.assert(property, { seed: 7, numRuns });
}

/** The value, or the refusal. Any other exception fails the test. */
export function outcomeOf(read) {
  try {
    return { value: read() };
  } catch (error) {
    if (error instanceof DojoError) return { refusal: error.message };
    throw error;
  }
}

/** A sound text with up to three spans cut out or replaced, which reaches deeper into a parser than random text does. */
export function damaged(text, pieces) {
  const edit = fc.tuple(fc.integer({ min: 0, max: text.length }), fc.nat(8), fc.constantFrom("", ...pieces));
  return fc
    .array(fc.noBias(edit), { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((now, [at, cut, piece]) => now.slice(0, at) + piece + now.slice(at + cut), text));
}

export function jumble(pieces, maxLength = 12) {
  return fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((parts) => parts.join(""));
}
