import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeRecord } from "../../src/lesson/encode-record.ts";
import { contraryTo, lessonOf, statusFromRecords } from "../../src/lesson/status.ts";
import { claim, event } from "../support/lessons.ts";

const { id } = encodeRecord(claim());
const DECISIONS = ["proven", "refuted", "unproven", "promotion", "retirement"];

/** Each step is a decision, with "?" if an untrusted remote sent it, and "!" if its author knew of no other. */
function history(steps, source = null) {
  const records = [claim(), event("proposal", id)].map((body) => ({
    id: encodeRecord(body).id,
    body,
    source,
    signer: null,
  }));
  for (const step of steps) {
    const decision = step.replace(/\W/g, "");
    const supersedes = contraryTo(decision, step.includes("!") ? [] : records);
    const body = /promotion|retirement/.test(decision)
      ? event(decision, id, { supersedes })
      : event("evidence", id, { supersedes, outcome: decision });
    records.push({ id: encodeRecord(body).id, body, source: step.includes("?") ? "origin" : null, signer: null });
  }
  return records;
}

test.each([
  ["unproven", "candidate"],
  ["proven unproven", "proven"],
  ["proven?", "imported"],
  ["promotion?", "imported"],
  ["proven? proven", "proven"],
  ["proven refuted?", "refuted"],
  ["proven retirement?", "retired"],
  ["proven refuted? proven", "proven"],
  ["proven refuted proven?", "imported"],
  ["refuted? proven?", "imported"],
  ["proven refuted proven!", "refuted"],
  ["proven retirement proven", "retired"],
  ["proven retirement promotion?", "retired"],
  ["proven retirement promotion!", "retired"],
  ["proven retirement? promotion", "proven"],
  ["proven retirement promotion retirement", "retired"],
])("%s is %s", (steps, status) => {
  expect(statusFromRecords(history(steps.split(" "))).status).toBe(status);
});

test("the order of records makes no difference", () => {
  const step = fc
    .tuple(fc.constantFrom(...DECISIONS), fc.constantFrom("", "?", "!", "?!"))
    .map((parts) => parts.join(""));
  const shuffled = fc.array(step, { maxLength: 10 }).chain((steps) => {
    const records = history(steps);
    return fc.tuple(fc.constant(records), fc.shuffledSubarray(records, { minLength: records.length }));
  });
  fc.assert(
    fc.property(shuffled, ([records, reordered]) => {
      expect(lessonOf(id, reordered)).toEqual(lessonOf(id, records));
    }),
    { seed: 4 },
  );
});
