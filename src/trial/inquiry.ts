import type { Cell, CellTrees } from "../core/cells.ts";
import type { Difference, Finding, Observation, TestState } from "../core/evidence.ts";
import { addFinding, type Standing, standingOf, type Tallies } from "./evidence.ts";

/** `first` pairs look for differences, `rerun` pairs question a shared failure, `confirm` pairs test a difference. */
export type Purpose = "first" | "rerun" | "confirm";

/** One run of each of some cells, under one seed. */
export interface Pair {
  purpose: Purpose;
  seed: number;
  /** By tree, since cells that hold the same tree share a run. */
  runs: ReadonlyMap<string, Observation>;
}

/** All that a trial knows so far. The planner and the judge read it and nothing else. */
export interface Inquiry {
  cells: CellTrees;
  pairs: Pair[];
  tallies: Tallies;
}

export function openInquiry(cells: CellTrees, earlier: readonly Finding[]): Inquiry {
  const tallies: Tallies = new Map();
  for (const finding of earlier) addFinding(tallies, finding, "earlier");
  return { cells, pairs: [], tallies };
}

export function runsOf({ cells, pairs }: Inquiry, cell: Cell): Observation[] {
  return pairs.flatMap(({ runs }) => runs.get(cells[cell]) ?? []);
}

export function statesOf(inquiry: Inquiry, cell: Cell, test: string): TestState[] {
  return runsOf(inquiry, cell).flatMap(({ tests }) => tests.get(test) ?? []);
}

/** The tests that failed on new/new in some run. */
export function failedOnCandidate(inquiry: Inquiry): string[] {
  const states = runsOf(inquiry, "new/new").flatMap(({ tests }) => [...tests].filter(([, state]) => state === "fail"));
  return [...new Set(states.map(([test]) => test))];
}

export function standings(inquiry: Inquiry): Record<Difference["kind"], Standing> {
  // Breaking an old test is a regression only while the candidate's own version of it fails too.
  const tallies = [...inquiry.tallies.values()].filter(
    ({ kind, failsOn, test }) =>
      kind !== "broken" || failsOn === "new/new" || !statesOf(inquiry, "new/new", test).includes("pass"),
  );
  const standing = (kind: Difference["kind"]): Standing => standingOf(tallies.filter((tally) => tally.kind === kind));
  return { broken: standing("broken"), edited: standing("edited"), fixed: standing("fixed") };
}
