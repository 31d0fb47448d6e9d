import type { Cell } from "../core/cells.ts";
import { CHECK_AGAINST, type Contest, type Score, type Scores } from "../core/contest.ts";
import type { Observation } from "../core/evidence.ts";
import type { TestId } from "../core/test-id.ts";
import { count } from "../core/words.ts";
import { isGreen } from "./test-states.ts";
import { runsOf, type TrialState } from "./trial-state.ts";

export function scoresOf(trial: TrialState, { check }: Contest): Scores {
  const score = (cell: Cell, passed: (run: Observation) => boolean | undefined): Score => {
    const outcomes = runsOf(trial, cell).flatMap((run) => passed(run) ?? []);
    return { runs: outcomes.length, failed: outcomes.filter((outcome) => !outcome).length };
  };
  const checked = (test: TestId) => (run: Observation) =>
    run.tests.has(test) ? run.tests.get(test) === "pass" : undefined;
  const rewrote = [...new Set(runsOf(trial, "new/new").flatMap((run) => run.rewrote ?? []))];
  return {
    avoid: score("old/old", check === null ? isGreen : checked(CHECK_AGAINST.avoid)),
    nothing: score("old/old", checked(CHECK_AGAINST.nothing)),
    prefer: { ...score("new/new", isGreen), ...(rewrote.length > 0 && { rewrote }) },
  };
}

export function describeScores({ avoid, nothing, prefer }: Scores): string {
  const rivals = [
    ...(avoid.runs > 0 ? [`avoid failed ${avoid.failed} of ${avoid.runs}`] : []),
    ...(nothing.runs > 0 ? [`doing nothing failed ${nothing.failed} of ${nothing.runs}`] : []),
  ];
  return [`prefer passed ${prefer.runs - prefer.failed} of ${count(prefer.runs, "run")}`, ...rivals].join(", ");
}
