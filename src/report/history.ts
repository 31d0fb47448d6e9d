import { type Contest, describeRun } from "../core/contest.ts";
import { formatDuration } from "../core/duration.ts";
import type { RunRecord, TrialInputs, TrialResult, TrialSummary } from "../core/result.ts";
import type { SolveResult } from "../core/solve.ts";
import { listSome } from "../core/words.ts";
import { commandLine } from "../shell/quote.ts";
import { harmless, oneLine, type Paint, shortId, VERDICT_STYLES, VERDICT_WIDTH } from "./paint.ts";
import { questionRows, type Row, renderRows, renderTrial } from "./trial.ts";

export function renderLog(trials: readonly TrialSummary[], paint: Paint): string {
  if (trials.length === 0) return "No trial yet. Run `dojo trial`.";
  const lines = trials.map(({ id, startedAt, verdict, baseline, candidate, command, chaos }) => [
    shortId(id),
    paint("dim", localTime(startedAt)),
    paint(verdict ? VERDICT_STYLES[verdict] : "dim", (verdict ?? "unfinished").padEnd(VERDICT_WIDTH)),
    oneLine(`${baseline} -> ${candidate}`),
    paint("dim", oneLine(commandLine(command))),
    ...(chaos ? [oneLine(`${chaos.calm ? "control for" : "under"} ${chaos.fixtures.join(" with ")}`)] : []),
  ]);
  return lines.map((columns) => columns.join("  ")).join("\n");
}

export function renderSolveLog(
  solves: readonly Pick<SolveResult, "id" | "startedAt" | "task" | "solved" | "stop">[],
  paint: Paint,
): string {
  const lines = solves.map(({ id, startedAt, task, solved, stop }) =>
    [
      shortId(id),
      paint("dim", localTime(startedAt)),
      paint(solved ? "green" : "yellow", (stop ?? "unfinished").padEnd(VERDICT_WIDTH)),
      oneLine(task).slice(0, 80),
    ].join("  "),
  );
  return lines.join("\n") || "No solve yet.";
}

export function renderStored(result: TrialResult, paint: Paint): string {
  const { baseline, candidate } = result;
  const facts = (part: string): string =>
    Object.entries(candidate.environment[part]?.facts ?? {})
      .map(([name, value]) => (part === "platform" ? value : `${name} ${value}`))
      .join(", ");
  const rows: Row[] = [
    ["trial", `${result.id}, ${localTime(result.startedAt)}`],
    ["baseline", `tree ${baseline.tree.slice(0, 12)}, fingerprint ${baseline.fingerprint.slice(0, 12)}`],
    ["candidate", `tree ${candidate.tree.slice(0, 12)}, fingerprint ${candidate.fingerprint.slice(0, 12)}`],
    ...["platform", "toolchain"].map((part): Row => [part, facts(part) || "none known"]),
  ];
  return renderTrial(result, paint, rows);
}

export function renderUnfinished(question: TrialInputs, paint: Paint): string {
  const rows = renderRows(questionRows(question), paint).map((line) => `  ${line}`);
  return [`${paint("bold", "unfinished")}  this trial is still running, or stopped before a verdict`, "", ...rows].join(
    "\n",
  );
}

/** A log that repeats an earlier one is printed once. */
export function renderRuns(runs: readonly RunRecord[], contest: Contest | undefined, paint: Paint): string {
  const firstWith = new Map<string, string>();
  const sections = runs.map((run) => {
    const { name, ending } = wordsForRun(run, contest);
    const heading = paint(run.passed ? "green" : "red", `== ${name}: ${ending}`);
    if (!run.log) return `${heading}\n${paint("dim", run.log === null ? "(dropped by dojo gc)" : "(no output)")}`;
    const earlier = firstWith.get(run.log);
    firstWith.set(run.log, earlier ?? name);
    return `${heading}\n${earlier ? paint("dim", `(same output as ${earlier})`) : harmless(run.log.replace(/\r(?!\n)/g, "\n")).trimEnd()}`;
  });
  return sections.join("\n\n");
}

export function wordsForRun(run: RunRecord, contest: Contest | undefined): { name: string; ending: string } {
  const end = run.timedOut ? "timed out" : run.exitCode === null ? "killed" : `exit ${run.exitCode}`;
  return {
    name: `pair ${run.pair}, ${describeRun(run.cell, contest)}${run.scope ? `, only ${oneLine(listSome(run.scope, 3))}` : ""}`,
    ending: `${end}, ${formatDuration(run.durationMs)}, seed ${run.pairSeed}`,
  };
}

export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}
