import { type Cell, type CellTrees, describeCell, mapCells, sourceOf } from "./cells.ts";
import { testId } from "./test-id.ts";

/** Makes a trial one of two commands on the same tree. The trial's own command is the one preferred. */
export interface Contest {
  /** The baseline's command. Null where the only rival is doing nothing. */
  avoid: string | null;
  /** Judges the outcome of each, and of doing nothing. */
  check: string | null;
  /** Brings about the situation before each run. It may itself fail. */
  given: string | null;
  /** Restores outside state before each run. */
  reset: string | null;
}

export const CONTESTANTS = ["avoid", "nothing", "prefer"] as const;
export type Contestant = (typeof CONTESTANTS)[number];

export interface Score {
  runs: number;
  failed: number;
}
export interface Scores extends Record<Contestant, Score> {
  /** `rewrote` holds the tracked files that it changed, if there are any. */
  prefer: Score & { rewrote?: string[] };
}

/** With a check, these stand as the trial's tests. On the candidate's side both are the check after `prefer`. */
export const CHECK_AGAINST = {
  avoid: testId("test", "", "the check, against avoid"),
  nothing: testId("test", "", "the check, against doing nothing"),
};

/** Ends the log of a sandboxed run in which a connection was refused or had no route. */
export const CONNECTION_FAILED = "[dojo: a connection failed in the sandbox]";

/** Where a contestant's runs are filed. */
export const CELL_OF: Record<Contestant, Cell> = { avoid: "old/old", nothing: "old/new", prefer: "new/new" };

export const CONTESTANT_NAMES: Record<Contestant, string> = {
  avoid: "avoid",
  nothing: "doing nothing",
  prefer: "prefer",
};

/** Cells with one key share their runs. In a contest the sides differ though their tree is the same. */
export function cellKeys({ cells, contest }: { cells: CellTrees; contest?: Contest }): CellTrees {
  return contest ? mapCells((cell) => `${sourceOf(cell)} ${cells[cell]}`) : cells;
}

export function describeRun(cell: Cell, contest: Contest | undefined): string {
  if (contest === undefined) return describeCell(cell);
  if (sourceOf(cell) === "new") return CONTESTANT_NAMES.prefer;
  return CONTESTANT_NAMES[cell === CELL_OF.avoid && contest.avoid !== null ? "avoid" : "nothing"];
}
