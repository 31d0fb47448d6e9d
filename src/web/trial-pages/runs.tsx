import { useState } from "preact/hooks";
import type { TrialDetail } from "../../core/detail.ts";
import { wordsForRun } from "../../report/history.ts";
import { sentence } from "../components/layout.tsx";
import { Mark, Strip } from "./strip.tsx";

/** The strip chooses the log. As radio buttons, its runs are one stop for Tab, and the arrows move among them. */
export function Runs({ trial }: { trial: TrialDetail }) {
  const { runs, question } = trial;
  const [chosenAt, choose] = useState<number>();
  const chosen = chosenAt === undefined ? (runs.find(({ passed }) => !passed) ?? runs[0]) : runs[chosenAt];
  if (chosen === undefined) return <p class="dim">No run has ended yet.</p>;
  const { name, ending } = wordsForRun(chosen, question.contest);
  return (
    <>
      <Strip trial={trial}>
        {(run) => (
          <label>
            <input
              type="radio"
              name="run"
              aria-label={`${wordsForRun(run, question.contest).name}: ${run.passed ? "pass" : "fail"}`}
              checked={run === chosen}
              onChange={() => choose(runs.indexOf(run))}
            />
            <Mark run={run} />
          </label>
        )}
      </Strip>
      <p aria-live="polite">
        <strong>{sentence(name)}</strong> <span class="dim">{ending}</span>
      </p>
      {chosen.log ? (
        <pre class="log" key={chosenAt}>
          {chosen.log.trim()}
        </pre>
      ) : (
        <p class="dim">{chosen.log === null ? "Its log was dropped by dojo gc." : "It printed nothing."}</p>
      )}
    </>
  );
}
