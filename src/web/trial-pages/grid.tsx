import { type Cell, SIDES } from "../../core/cells.ts";
import type { TrialResult } from "../../core/result.ts";
import { describeContestants, describeSummary } from "../../report/grid.ts";

const QUESTIONS: Record<Cell, string> = {
  "old/old": "What was already broken?",
  "old/new": "Do the new tests detect the bug?",
  "new/old": "Was a test bent to fit?",
  "new/new": "Does it pass?",
};

/** Where no test changed, both columns would show the same runs, so there is one. */
export function Grid({ result: { grid, scores, testFiles } }: { result: TrialResult }) {
  if (scores)
    return (
      <ul class="tiles">
        {describeContestants(scores).map(({ name, text, style }) => (
          <li key={name} class={`tile ${style}`}>
            <small>{name}</small>
            <strong>{text}</strong>
          </li>
        ))}
      </ul>
    );
  const isCrossed = testFiles.length > 0;
  return (
    <table class="grid">
      <thead>
        <tr>
          <td />
          {(isCrossed ? ["old tests", "new tests"] : ["the same tests"]).map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {SIDES.map((source) => (
          <tr key={source}>
            <th scope="row">{source} source</th>
            {(isCrossed ? SIDES : [source]).map((tests) => {
              const { text, style } = describeSummary(grid[`${source}/${tests}`]);
              return (
                <td key={tests} class={`tile ${style}`}>
                  <strong>{text}</strong>
                  <small>{QUESTIONS[`${source}/${tests}`]}</small>
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
