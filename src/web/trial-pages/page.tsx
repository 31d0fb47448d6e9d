import type { TrialDetail } from "../../core/detail.ts";
import type { TrialResult } from "../../core/result.ts";
import { count, describeConfidence } from "../../core/words.ts";
import { shortId } from "../../report/paint.ts";
import { factRows, nextRows, questionRows, type Row } from "../../report/trial.ts";
import { quotesOf } from "../../report/trial-text.ts";
import { Badge, VerdictBadge } from "../components/badge.tsx";
import { Diff } from "../components/diff.tsx";
import { code, type FactRow, Facts } from "../components/facts.tsx";
import { Fingerprints } from "../components/fingerprints.tsx";
import { Card, Heading, sentence } from "../components/layout.tsx";
import { Link, Time } from "../components/links.tsx";
import { Loaded, Prose } from "../components/notes.tsx";
import { FollowedJob, useJobOf } from "../job-pages/card.tsx";
import { EvidenceCurve } from "./curve.tsx";
import { Grid } from "./grid.tsx";
import { Runs } from "./runs.tsx";
import { SweepChart } from "./sweep.tsx";
import { TestChanges } from "./tests.tsx";
import { useTrial } from "./use-trial.ts";

const COMMAND_ROWS = /^(?:command|reset|given|avoid|prefer|check|chaos|next)$/;

export function TrialPage({ id }: { id: string }) {
  return <Loaded answer={useTrial(id)}>{(trial) => <Trial trial={trial} />}</Loaded>;
}

function Trial({ trial }: { trial: TrialDetail }) {
  const { id, startedAt, question, result, runs, diff, curve } = trial;
  const { baseline, candidate, contest } = question;
  const job = useJobOf(id);
  const isRunning = result === null && job?.state === "running";
  return (
    <>
      <Heading
        title={result ? sentence(result.reason) : "No verdict yet"}
        above={
          <>
            {isRunning ? <Badge tone="cyan">running</Badge> : <VerdictBadge verdict={result?.verdict ?? null} />}
            <span>trial {shortId(id)}</span>
            <Time at={startedAt} />
          </>
        }
        below={contest ? "Commands compared on the same code" : `${baseline.label} → ${candidate.label}`}
      />
      {!result &&
        (job ? (
          <FollowedJob id={job.id} />
        ) : (
          <p class="note dim">This trial is still running, or stopped before a verdict.</p>
        ))}
      {result?.notices.map(({ message }) => (
        <p key={message} class="note yellow">
          <Prose text={message} />
        </p>
      ))}
      <div class="halves">
        {result && (
          <Card title={contest ? "Outcomes" : "Tests"}>
            <Grid result={result} />
            {contest && <Facts rows={questionRows(question).map(([label, text]) => [label, code(text)])} />}
            <TestChanges result={result} />
          </Card>
        )}
        <Card title="Evidence" aside={result?.confidence ? describeConfidence(result.confidence) : undefined}>
          <EvidenceCurve curve={curve} />
        </Card>
      </div>
      {result?.storm?.sweep && (
        <Card title="Breaking point">
          <SweepChart sweep={result.storm.sweep} />
        </Card>
      )}
      {result &&
        quotesOf(result).map(({ title, text, isDiff }) => (
          <Card key={title} title={sentence(title)}>
            {isDiff ? <Diff patch={text} /> : <pre class="log">{text}</pre>}
          </Card>
        ))}
      <Card title="Runs and logs" aside={count(runs.length, "run")}>
        <Runs trial={trial} />
      </Card>
      {!contest && (
        <Card title="Diff">
          {diff === null ? (
            <p class="dim">The snapshot of this trial is gone: dojo gc dropped it, or Git pruned it.</p>
          ) : (
            <Diff patch={diff} />
          )}
        </Card>
      )}
      <div class="halves">
        <Card title="How it ran">
          <Facts
            rows={(result ? [...factRows(result), ...nextRows(result)] : questionRows(question)).flatMap((row) =>
              factOf(row, result),
            )}
          />
        </Card>
        {result && <Environment result={result} />}
      </div>
    </>
  );
}

function factOf([label, text]: Row, result: TrialResult | null): FactRow[] {
  if (label === "note") return [];
  const other = { control: result?.storm?.control.id, "replay of": result?.replay?.of }[label];
  return [[label, other ? <Link to={`trials/${other}`}>{text}</Link> : COMMAND_ROWS.test(label) ? code(text) : text]];
}

function Environment({ result: { baseline, candidate } }: { result: TrialResult }) {
  const columns = Object.entries({ baseline, candidate }).map(([label, arm]) => ({ label, arm }));
  return (
    <Card title="Fingerprint">
      <Facts rows={columns.map(({ label, arm }) => [label, code(arm.fingerprint.slice(0, 12))])} />
      <Fingerprints columns={columns} />
    </Card>
  );
}
