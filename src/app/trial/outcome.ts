import { CELLS, type Cell, mapCells } from "../../core/cells.ts";
import { DojoError } from "../../core/errors.ts";
import type { CellSummary, Notice, TestLists, TrialResult, Verdict } from "../../core/result.ts";
import { lastLines } from "../../core/words.ts";
import { excerptOf } from "../../report/excerpt.ts";
import { type Inquiry, runsOf } from "../../trial/inquiry.ts";
import { judge } from "../../trial/judge.ts";
import { nothingRuns } from "../../trial/plan.ts";
import { passes } from "./runner.ts";

export type Outcome = Pick<
  TrialResult,
  "verdict" | "reason" | "confidence" | "newCode" | "pairs" | "tests" | "grid" | "excerpt"
>;

/** Whose failure explains each verdict best. */
const TELLING_CELL: Partial<Record<Verdict, Cell>> = { review: "new/old", improved: "old/new" };

export function outcomeOf(
  inquiry: Inquiry,
  failures: ReadonlyMap<string, string>,
  command: string,
  notices: readonly Notice[],
): Outcome {
  const { tests, ...judgement } = judge(
    inquiry,
    notices.some(({ code }) => code === "installed-copy"),
  );
  const named = Object.entries(tests).map(([list, ids]) => [list, ids.map(() => ({ name: command, file: null }))]);
  const cell = [TELLING_CELL[judgement.verdict] ?? "new/new", ...CELLS].find((each) =>
    failures.has(inquiry.cells[each]),
  );
  const text = cell && judgement.verdict !== "unchanged" ? excerptOf(failures.get(inquiry.cells[cell]) ?? "") : "";
  return {
    ...judgement,
    pairs: inquiry.pairs.length,
    tests: Object.fromEntries(named) as TestLists,
    grid: mapCells((each) => summarize(inquiry, each)),
    excerpt: cell && text !== "" ? { cell, text } : null,
  };
}

/** A command that tested nothing anywhere gets an error, never a verdict. */
export function requireSomeTest(
  inquiry: Inquiry,
  failures: ReadonlyMap<string, string>,
  command: string,
  hint: string,
): void {
  const tail = lastLines(excerptOf(failures.get(inquiry.cells["new/new"]) ?? ""), 6);
  const output = tail === "" ? "." : `:\n${tail}`;
  switch (nothingRuns(inquiry)) {
    case "not-found":
      throw new DojoError(
        "command_not_found",
        `\`${command}\` could not be run${output}`,
        `Check that it is installed. ${hint}`,
      );
    case "no-tests":
      throw new DojoError(
        "no_tests",
        `\`${command}\` ran no test on either side${output}`,
        "Check its paths and filters.",
      );
    case "setup-failed":
      throw new DojoError(
        "setup_failed",
        `\`setup\` failed on both sides${output}`,
        "Mend that setting, and commit it.",
      );
  }
}

function summarize(inquiry: Inquiry, cell: Cell): CellSummary {
  const runs = runsOf(inquiry, cell);
  return { runs: runs.length, passed: runs.filter(passes).length, timedOut: runs.filter((run) => run.timedOut).length };
}
