import { isErased, type LessonStatus } from "../../core/lesson.ts";
import type { LessonTrial, Provenance } from "../../core/provenance.ts";
import { describeConfidence } from "../../core/words.ts";
import { Card, sentence } from "../components/layout.tsx";
import { TrialLink } from "../components/links.tsx";
import { Loaded } from "../components/notes.tsx";
import { canShow } from "../data/api.ts";
import { EvidenceCurve } from "../trial-pages/curve.tsx";
import { Strip } from "../trial-pages/strip.tsx";
import { SweepChart } from "../trial-pages/sweep.tsx";
import { useTrial } from "../trial-pages/use-trial.ts";

const TITLES: Record<LessonStatus, string> = {
  proven: "Why it is believed",
  stale: "Why it is in doubt",
  candidate: "Why it is not yet believed",
  imported: "Why it is not yet believed here",
  refuted: "Why it is no longer believed",
  retired: "Why it was withdrawn",
};

/** The reason for a lesson's status, beside the trial that gave that reason, or else the latest. */
export function StatusReason({ lesson }: { lesson: Provenance }) {
  const { status, reason, confidence, basis, trials, history, signature } = lesson;
  const isBelieved = status === "proven" || status === "stale";
  const proof = history.findLast(
    ({ cause, source, signer }) => cause === reason && (source === null || signer !== null),
  );
  const proving = trials.find(({ at }) => at === proof?.at) ?? trials.find(({ id }) => id === basis?.trial);
  const trial = (isBelieved && proving) || trials.at(-1);
  const isHere = trial?.result && canShow(`trials/${trial.id}`);
  return (
    <Card title={TITLES[status]} aside={isHere && <TrialLink id={trial.id} />}>
      <p class="lead">
        {sentence(reason)}
        {status === "proven" && confidence !== null && <span class="dim"> ({describeConfidence(confidence)})</span>}
      </p>
      {isBelieved && basis?.trial === null && <p class="dim">It stands on a person's word, and not on a trial.</p>}
      {isHere ? (
        <Evidence key={trial.id} trial={trial} signature={signature} />
      ) : (
        !isErased(lesson) && (
          <p class="dim">
            {trial ? "Its trial ran on another machine, which keeps the logs." : "It has had no trial."}
          </p>
        )
      )}
    </Card>
  );
}

function Evidence({ trial: { id }, signature }: { trial: LessonTrial; signature: readonly string[] }) {
  return (
    <Loaded answer={useTrial(id)}>
      {(trial) => (
        <>
          <div class="halves">
            <div class="stack">
              <Strip trial={trial} />
              {signature.length > 0 && (
                <figure>
                  <figcaption>It fails with</figcaption>
                  <pre class="log">{signature.join("\n")}</pre>
                </figure>
              )}
            </div>
            <EvidenceCurve curve={trial.curve} />
          </div>
          {trial.result?.storm?.sweep && <SweepChart sweep={trial.result.storm.sweep} />}
        </>
      )}
    </Loaded>
  );
}
