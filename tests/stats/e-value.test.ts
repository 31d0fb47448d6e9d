import fc from "fast-check";
import { expect, test } from "vitest";
import { CONFIRMED_E, eValue } from "../../src/stats/e-value.ts";

test("a deterministic difference is confirmed by five pairs and not by four", () => {
  expect(eValue(0, 0)).toBe(1);
  expect(eValue(4, 0)).toBeLessThan(CONFIRMED_E);
  expect(eValue(5, 0)).toBeCloseTo(23.187, 3);
});

test("with no effect, the next pair leaves the expected e-value as it is", () => {
  const keepsMean = (wins, losses) =>
    expect((eValue(wins + 1, losses) + eValue(wins, losses + 1)) / 2 / eValue(wins, losses)).toBeCloseTo(1, 9);
  fc.assert(
    fc.property(fc.nat(40), fc.nat(40), (wins, losses) => void keepsMean(wins, losses)),
    { seed: 1 },
  );
});
