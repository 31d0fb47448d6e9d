import type { Curve } from "../core/detail.ts";
import type { Finding } from "../core/evidence.ts";
import { CONFIRMED_E } from "../stats/e-value.ts";
import { addFinding, standingOf, type Tallies } from "./tallies.ts";

export function curveOf(pairs: readonly { earlier: boolean; findings: readonly Finding[] }[], rivals: number): Curve {
  const tallies: Tallies = new Map();
  const bar = CONFIRMED_E * rivals;
  const points = pairs.map(({ earlier, findings }) => {
    for (const finding of findings) addFinding(tallies, finding, "now");
    const all = [...tallies.values()];
    const kinds = [...new Set(all.map(({ kind }) => kind))];
    return {
      earlier,
      e: Object.fromEntries(
        kinds.map((kind) => [
          kind,
          standingOf(
            all.filter((tally) => tally.kind === kind),
            bar,
          ).e,
        ]),
      ),
    };
  });
  return { bar, points };
}
