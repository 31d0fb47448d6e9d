import fc from "fast-check";
import { expect, test } from "vitest";
import { formatFixtureRef, parseFixtureRef, rangeIn } from "../../src/chaos/fixture-ref.ts";
import { complaintOf } from "./support.ts";

const rangeOf = (typed) => rangeIn([parseFixtureRef(typed)])?.range;

test.each([
  ["locale", { name: "locale", values: {} }],
  ["mine.toml", { name: "mine", values: {} }],
  ["flaky-tool:name=curl, first=2", { name: "flaky-tool", values: { name: "curl", first: "2" } }],
  ['a:body={"x":1,"y":2},start=A=1 node b', { name: "a", values: { body: '{"x":1,"y":2}', start: "A=1 node b" } }],
  ["a:value=", { name: "a", values: { value: "" } }],
])("%s is read", (typed, spec) => {
  expect(parseFixtureRef(typed)).toEqual(spec);
});

test.each(["", ":a=1", "../a", "a:b", "a:b=1,b=2", "a b"])("%j names no fixture", (typed) => {
  expect(() => parseFixtureRef(typed)).toThrow("does not name a fixture");
});

test("a spec reads back as it was written", () => {
  const word = fc.stringMatching(/^[a-z][a-z_-]{0,8}$/);
  const value = fc.string().filter((text) => !/,\s*[\w-]+=/.test(text) && text === text.trimEnd());
  const spec = fc.record({ name: word, values: fc.dictionary(word, value) });
  fc.assert(
    fc.property(spec, (each) => {
      expect(parseFixtureRef(formatFixtureRef(each))).toEqual(each);
    }),
    { seed: 5 },
  );
});

test.each([
  ["delay=0ms..5s", { from: 0, to: 5000, step: 10, unit: "ms" }],
  ["delay=0..1.5s/250ms", { from: 0, to: 1500, step: 250, unit: "ms" }],
  ["rate=1kB..1MB", { from: 1000, to: 1e6, step: 1000, unit: "B" }],
  ["first=0..100/5", { from: 0, to: 100, step: 5, unit: "" }],
  ["first=0..1", { step: 1 }],
  ["probability=0..1", { step: 0.01 }],
  ["abort=0..1", { step: 0.01 }],
  ["share=0.1..0.5", { from: 0.1, to: 0.5, step: 0.01 }],
])("%s is a range", (typed, range) => {
  expect(rangeOf(`a:${typed}`)).toMatchObject(range);
});

test("a range with no step has at most 1,001 values, and each is written with its unit", () => {
  fc.assert(
    fc.property(fc.nat(1e6), fc.integer({ min: 1, max: 1e9 }), fc.constantFrom("ms", "B", ""), (from, width, unit) => {
      const { range, at } = rangeIn([
        parseFixtureRef("other"),
        parseFixtureRef(`a:k=1,n=${from}${unit}..${from + width}${unit}`),
      ]);
      expect(range).toMatchObject({ from, to: from + width, unit });
      expect(width / range.step).toBeLessThanOrEqual(1000);
      expect(at(from).map(formatFixtureRef)).toEqual(["other", `a:k=1,n=${from}${unit}`]);
    }),
    { seed: 5 },
  );
});

test.each(["5..1", "3..3", "1..5s", "1s..2kB", "0..9/0", "1..1e999"])("%s is refused as a range", (typed) => {
  expect(complaintOf(() => rangeOf(`a:n=${typed}`))).toContain(`n=${typed} is not a range`);
});

test("a path is no range, and two ranges are too many", () => {
  expect(rangeOf("a:path=1/../2")).toBeUndefined();
  expect(() => rangeOf("a:m=1..2,n=1..2")).toThrow("Only one parameter");
});
