import type { Step } from "../../core/solve.ts";
import { count } from "../../core/words.ts";
import { harmless } from "../../report/paint.ts";
import { describeStep } from "../../report/solve.ts";
import { Fold, Some } from "../components/fold.tsx";
import { Card } from "../components/layout.tsx";

const MOST_STEPS = 200;
const LONGEST_PREVIEW = 200;

export function Trace({ steps }: { steps: readonly Step[] }) {
  const entries = steps.flatMap((step) => {
    const [title, body = ""] = describeStep(step) ?? [];
    // A tool's input and output are JSON within JSON, so their escapes were still closed when the answer was read.
    return title === undefined ? [] : { step, title, body: harmless(body).trim() };
  });
  return (
    <Card title="Trace" aside={count(entries.length, "step")}>
      <Some items={entries} most={MOST_STEPS} noun="steps">
        {(shown) => (
          <ol class="trace">
            {shown.map(({ step, title, body }, at) => (
              <li key={at}>
                <Fold
                  summary={
                    <>
                      <code class="dim">{step.actor}</code>
                      <strong class={toneOf(step)}>{title}</strong>
                      <span class="preview dim">{body.slice(0, LONGEST_PREVIEW)}</span>
                    </>
                  }
                >
                  <pre class="log">{body || "(no output)"}</pre>
                </Fold>
              </li>
            ))}
          </ol>
        )}
      </Some>
    </Card>
  );
}

function toneOf(step: Step): string | undefined {
  if (step.type === "verdict") return { won: "green", held: "yellow", lost: "red" }[step.outcome];
  return step.type === "error" || (step.type === "tool" && step.failed) ? "red" : undefined;
}
