/** Written source/tests: "old/new" is the baseline's source with the candidate's tests. */
export const CELLS = ["old/old", "old/new", "new/old", "new/new"] as const;
export type Cell = (typeof CELLS)[number];
export const SIDES = ["old", "new"] as const;
export type Side = (typeof SIDES)[number];

/** The Git tree of each cell. Cells that hold the same tree share their runs. */
export type CellTrees = Record<Cell, string>;

export function sourceOf(cell: Cell): Side {
  return cell.startsWith("old") ? "old" : "new";
}

/** Whether a tree is one side's source with the other side's tests, and neither side's own. */
export function isCrossed(cells: CellTrees, tree: string): boolean {
  return tree !== cells["old/old"] && tree !== cells["new/new"] && CELLS.some((cell) => cells[cell] === tree);
}

export function mapCells<T>(make: (cell: Cell) => T): Record<Cell, T> {
  return {
    "old/old": make("old/old"),
    "old/new": make("old/new"),
    "new/old": make("new/old"),
    "new/new": make("new/new"),
  };
}

export function describeCell(cell: Cell): string {
  return `${sourceOf(cell)} source, ${cell.slice(4)} tests`;
}
