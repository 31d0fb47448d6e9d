import type { Cell } from "../core/cells.ts";
import { CONTESTANT_NAMES, CONTESTANTS, type Scores } from "../core/contest.ts";
import type { CellSummary, TrialResult } from "../core/result.ts";
import type { Paint, Style } from "./paint.ts";

const COLUMN_GAP = 4;

export function renderGrid({ grid, scores }: TrialResult, paint: Paint): string[] {
  if (scores) {
    return describeContestants(scores).map(
      ({ name, text, style }) => `${paint("dim", name.padEnd(14))} ${paint(style, text)}`,
    );
  }
  const width =
    Math.max("old tests".length, ...Object.values(grid).map((cell) => describeSummary(cell).text.length)) + COLUMN_GAP;
  const cellText = (cell: Cell, padding: number): string => {
    const { text, style } = describeSummary(grid[cell]);
    return paint(style, text.padEnd(padding));
  };
  return [
    paint("dim", `${" ".repeat(12)}${"old tests".padEnd(width)}new tests`),
    ...(["old", "new"] as const).map(
      (side) => `${paint("dim", `${side} source`)}  ${cellText(`${side}/old`, width)}${cellText(`${side}/new`, 0)}`,
    ),
  ];
}

export function describeContestants(scores: Scores): { name: string; text: string; style: Style }[] {
  return CONTESTANTS.filter((each) => scores[each].runs > 0).map((each) => {
    const { runs, failed } = scores[each];
    return {
      name: CONTESTANT_NAMES[each],
      ...describeSummary({ runs, passed: runs - failed, timedOut: 0, reused: false, tests: null }),
    };
  });
}

export function describeSummary({ runs, passed, timedOut, tests }: CellSummary): { text: string; style: Style } {
  if (runs === 0) return { text: "not run", style: "dim" };
  if (tests !== null) {
    const counts = (["pass", "fail", "skip"] as const)
      .filter((state) => tests[state] > 0)
      .map((state) => `${tests[state]} ${state}`);
    const unexplained = tests.fail === 0 && passed === 0 ? [timedOut > 0 ? "timeout" : "command fails"] : [];
    return { text: [...counts, ...unexplained].join(", "), style: tests.fail > 0 || passed === 0 ? "red" : "green" };
  }
  const times = runs > 1 ? ` ${runs}/${runs}` : "";
  if (passed === runs) return { text: `pass${times}`, style: "green" };
  if (passed === 0) return { text: `${timedOut === runs ? "timeout" : "fail"}${times}`, style: "red" };
  return { text: `pass ${passed}/${runs}`, style: "yellow" };
}
