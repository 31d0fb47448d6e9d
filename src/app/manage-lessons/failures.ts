import { type Side, sourceOf } from "../../core/cells.ts";
import { CELL_OF } from "../../core/contest.ts";
import type { RunRecord, TrialResult } from "../../core/result.ts";
import { tellingLines } from "../../lesson/signature.ts";
import { excerptOf } from "../../report/excerpt.ts";
import type { Store } from "../../store/open.ts";
import { runsOfTrial } from "../../store/runs.ts";

export interface SideFailure {
  run: RunRecord | undefined;
  /** The lines by which it is known. */
  lines: string[];
}

/** How one side of a trial failed: `avoid` or the code without the fix, or `prefer` or the code with it. */
export function failureOf(store: Store, { id, excerpt, contest }: TrialResult, side: Side): SideFailure {
  const isControl = ({ cell }: RunRecord): boolean => contest !== undefined && cell === CELL_OF.nothing;
  const run = runsOfTrial(store, id).findLast(
    (each) => !each.passed && sourceOf(each.cell) === side && !isControl(each),
  );
  const message = excerpt && sourceOf(excerpt.cell) === side ? excerpt.text : "";
  // With a check, the log ends in the check's output, and the message is the command's own.
  const texts = contest?.check && message ? [message] : [message, excerptOf(run?.log ?? "")];
  return { run, lines: tellingLines(texts.join("\n")) };
}
