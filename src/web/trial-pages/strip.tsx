import type { ComponentChildren } from "preact";
import { CELLS } from "../../core/cells.ts";
import { describeRun } from "../../core/contest.ts";
import type { TrialDetail } from "../../core/detail.ts";
import type { RunRecord } from "../../core/result.ts";
import { scoredRuns } from "../../report/provenance.ts";

interface StripProps {
  trial: TrialDetail;
  /** Draws each run. Without it, the runs that count in a score are marked. */
  children?(run: RunRecord): ComponentChildren;
}

/** A column for each pair, and a row for each thing that was run. */
export function Strip({ trial: { runs, question }, children }: StripProps) {
  const nameOf = ({ cell }: Pick<RunRecord, "cell">): string => describeRun(cell, question.contest);
  const draw = children ?? ((run: RunRecord) => <Mark run={run} />);
  const pairs = [...new Set(runs.map(({ pair }) => pair))];
  const rows = [...new Set(CELLS.map((cell) => nameOf({ cell })))]
    .map((name) => ({ name, own: runs.filter((run) => nameOf(run) === name) }))
    .filter(({ own }) => own.length > 0);
  return (
    <div class="scrolls">
      <table class="strip" aria-label="Outcomes by pair">
        <thead>
          <tr>
            <th scope="row">pair</th>
            {pairs.map((pair) => (
              <th key={pair} scope="col">
                {pair}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, own }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {pairs.map((pair) => (
                <td key={pair}>{(children ? own : scoredRuns(own)).filter((run) => run.pair === pair).map(draw)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Its shape tells as much as its colour. */
export function Mark({ run: { passed } }: { run: RunRecord }) {
  return (
    <svg
      class={`mark ${passed ? "green" : "red"}`}
      viewBox="0 0 24 24"
      role="img"
      aria-label={passed ? "pass" : "fail"}
    >
      <path d={passed ? "M7 12.5l3.5 3.5 6.5-8" : "M8 8l8 8m0-8l-8 8"} />
    </svg>
  );
}
