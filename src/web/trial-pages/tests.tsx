import type { TrialResult } from "../../core/result.ts";
import type { Style } from "../../report/paint.ts";
import { describeMetric, testListsOf } from "../../report/trial-text.ts";
import { Badge } from "../components/badge.tsx";
import { Some } from "../components/fold.tsx";

const MOST_TESTS = 8;
const TONES: Record<string, Style> = {
  fixed: "green",
  broken: "red",
  "still failing": "red",
  edited: "yellow",
  flaky: "yellow",
};

export function TestChanges({ result }: { result: TrialResult }) {
  return (
    <>
      {testListsOf(result, Number.POSITIVE_INFINITY).map(({ label, shown: tests }) => (
        <Some key={label} items={tests} most={MOST_TESTS} noun={`tests: ${label}`}>
          {(shown) => (
            <ul class="tests" aria-label={label}>
              {shown.map(({ name, file }) => (
                <li key={`${file} ${name}`}>
                  <Badge tone={TONES[label] ?? "dim"}>{label}</Badge>
                  <span>
                    {name} <code class="dim">{file}</code>
                  </span>
                </li>
              ))}
            </ul>
          )}
        </Some>
      ))}
      {result.metric && <p>{describeMetric(result.metric)}</p>}
    </>
  );
}
