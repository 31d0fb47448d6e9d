import { type Cell, mapCells } from "../core/cells.ts";
import type { Difference, Finding, TestState } from "../core/evidence.ts";
import { addFinding, isOutdated, isSetAside, keyOf, type Tally } from "./evidence.ts";
import { type Inquiry, type Pair, runsOf } from "./inquiry.ts";

/**
 * Takes in a finished pair and returns what it added to the evidence. A pair counts only for differences selected
 * before it ran: the one that suggested a difference cannot also confirm it.
 */
export function learn(inquiry: Inquiry, pair: Pair): Finding[] {
  const findings: Finding[] = [];
  const note = ({ kind, test, passesOn, failsOn }: Difference, outcome: Finding["outcome"]): void => {
    const finding = { kind, test, passesOn, failsOn, outcome, pairSeed: pair.seed };
    addFinding(inquiry.tallies, finding, "now");
    findings.push(finding);
  };
  inquiry.pairs.push(pair);

  for (const tally of [...inquiry.tallies.values()].filter((known) => !isSetAside(known))) {
    const outcome = outcomeOf(inquiry, pair, tally);
    if (outcome !== undefined) note(tally, outcome);
    if (isOutdated(tally)) note(tally, "outdated");
  }
  const outdated = findings.some(({ outcome }) => outcome === "outdated");
  if (pair.purpose !== "confirm" || outdated) {
    for (const difference of differencesIn(inquiry)) {
      if (!inquiry.tallies.has(keyOf(difference))) note(difference, "selected");
    }
  }
  return findings;
}

function outcomeOf({ cells }: Inquiry, pair: Pair, tally: Tally): Finding["outcome"] | undefined {
  const passing = pair.runs.get(cells[tally.passesOn])?.tests.get(tally.test);
  const failing = pair.runs.get(cells[tally.failsOn])?.tests.get(tally.test);
  if (passing === undefined || failing === undefined) return undefined;
  if (passing === failing) return "tie";
  return passing === "pass" ? "win" : "loss";
}

/** The differences between the latest runs of the four cells. */
function differencesIn(inquiry: Inquiry): Difference[] {
  const latest = mapCells((cell) => runsOf(inquiry, cell).at(-1));
  return [...(latest["new/new"]?.tests.keys() ?? [])].flatMap((test) => {
    // A cell with no test at all has none that could be fixed, bent or broken.
    const states = mapCells((cell): TestState | undefined =>
      cell !== "new/new" && latest[cell]?.mishap === "no-tests" ? undefined : latest[cell]?.tests.get(test),
    );
    const between = (kind: Difference["kind"], passesOn: Cell, failsOn: Cell): Difference[] =>
      states[passesOn] === "pass" && states[failsOn] === "fail" ? [{ kind, test, passesOn, failsOn }] : [];
    if (states["new/new"] === "pass") {
      return [...between("edited", "new/new", "new/old"), ...between("fixed", "new/new", "old/new")];
    }
    return [...between("broken", "old/new", "new/new"), ...between("broken", "old/old", "new/old")].slice(0, 1);
  });
}
