import { CONTESTANTS } from "../../core/contest.ts";
import type { LessonTrial, Provenance } from "../../core/provenance.ts";
import { count } from "../../core/words.ts";
import { shortId } from "../../report/paint.ts";
import { contestantNames } from "../../report/provenance.ts";
import { VerdictBadge } from "../components/badge.tsx";
import { Some } from "../components/fold.tsx";
import { Card } from "../components/layout.tsx";
import { Time, TrialLink } from "../components/links.tsx";

const MOST_TRIALS = 5;

export function Trials({ lesson: { trials, fix } }: { lesson: Provenance }) {
  return (
    <Card title="Trials">
      <Some items={trials.toReversed()} most={MOST_TRIALS} noun="trials">
        {(shown) => (
          <ul class="entries">
            {shown.map((trial) => (
              <Entry key={trial.id} trial={trial} isPatch={fix !== null} />
            ))}
          </ul>
        )}
      </Some>
    </Card>
  );
}

function Entry({ trial, isPatch }: { trial: LessonTrial; isPatch: boolean }) {
  const { id, at, verdict, pairs, sandboxed, scores, platform, chaos, result } = trial;
  const outcomes = CONTESTANTS.filter((each) => scores[each].runs > 0).map((each) => {
    const { runs, failed } = scores[each];
    return `${contestantNames(isPatch)[each]} passed ${runs - failed} of ${runs}`;
  });
  return (
    <li>
      <p class="meta">
        <VerdictBadge verdict={verdict} />
        {result ? <TrialLink id={id} /> : <span>trial {shortId(id)}, run elsewhere</span>}
        <Time at={at} />
        <span>{[count(pairs, "pair"), sandboxed ? "sandboxed" : "no sandbox", platform].join(", ")}</span>
      </p>
      <p>
        {outcomes.join(", ")}
        {chaos.length > 0 && <span class="dim">, under {chaos.join("; ")}</span>}
      </p>
    </li>
  );
}
