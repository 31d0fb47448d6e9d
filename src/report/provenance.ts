import { CELL_OF, CONTESTANT_NAMES, CONTESTANTS, describeRun } from "../core/contest.ts";
import { lessonLabel } from "../core/lesson.ts";
import type { Firing, LessonEvent, LessonTrial, Provenance } from "../core/provenance.ts";
import type { RunRecord } from "../core/result.ts";
import { count, listSome } from "../core/words.ts";
import { localTime, renderRuns } from "./history.ts";
import { paintStatus, renderLesson, STATUS_WIDTH } from "./lessons.ts";
import { oneLine, type Paint, renderDiff, shortId, VERDICT_STYLES } from "./paint.ts";
import { commandRows, type Row, renderRows } from "./trial.ts";

const MOST_FIRINGS = 10;

export function renderProvenance(lesson: Provenance, paint: Paint, withLogs: boolean): string {
  const { proposedBy, signature, history, trials, diff, reflex, firings } = lesson;
  const facts: Row[] = [
    ...commandRows({
      proposer: proposedBy && `${proposedBy.name} (${proposedBy.kind})`,
      reflex: reflex && [reflex.state, reflex.obstacle].filter(Boolean).join(": "),
    }),
    ...signature.map((line, at): Row => [at === 0 ? "fails with" : "", line]),
  ];
  const section = (title: string, lines: string[]): string => [title, ...lines.map((line) => `  ${line}`)].join("\n");
  return [
    renderLesson(lesson, paint, facts),
    section(
      paint("bold", "history"),
      history.map((event) => describeEvent(event, paint)),
    ),
    ...trials.map((trial) =>
      section(
        `${paint("bold", `trial ${shortId(trial.id)}`)}  ${paint(VERDICT_STYLES[trial.verdict], trial.verdict)}`,
        [
          ...renderRows(trialRows(trial, lesson.fix !== null), paint),
          ...(withLogs && trial.runs ? ["", ...renderRuns(trial.runs, trial.result?.contest, paint).split("\n")] : []),
        ],
      ),
    ),
    ...(firings.length === 0
      ? []
      : [
          section(
            paint("bold", count(firings.length, "firing")),
            firings.slice(-MOST_FIRINGS).map((firing) => describeFiring(firing, paint)),
          ),
        ]),
    ...(diff === null ? [] : [section(paint("bold", "proven diff"), renderDiff(diff.trimEnd(), paint).split("\n"))]),
  ].join("\n\n");
}

export function describeAuthor({ by, source, signer }: LessonEvent): string {
  const origin =
    source === null ? "" : `, from ${source}, ${signer === null ? "unsigned or not trusted" : `signed by ${signer}`}`;
  return `${by.name}${origin}`;
}

export function contestantNames(isPatch: boolean): typeof CONTESTANT_NAMES {
  return isPatch ? { avoid: "without fix", nothing: "", prefer: "with fix" } : CONTESTANT_NAMES;
}

/** Of one contestant's runs. A pair's later runs only checked that Dojo's own instrumentation was not the cause, and are not in the score. */
export function scoredRuns(runs: readonly RunRecord[]): RunRecord[] {
  return runs.filter(({ pair }, at) => runs[at - 1]?.pair !== pair);
}

function describeEvent(event: LessonEvent, paint: Paint): string {
  const { at, cause, status } = event;
  const change = status === null ? " ".repeat(STATUS_WIDTH) : paintStatus(status, paint, STATUS_WIDTH);
  return `${paint("dim", localTime(at))}  ${change}  ${oneLine(cause)}  ${paint("dim", oneLine(`(${describeAuthor(event)})`))}`;
}

function describeFiring({ at, client, action, decision, next, nextFailed }: Firing, paint: Paint): string {
  const outcome = nextFailed === null ? "" : nextFailed ? ", which failed" : ", which worked";
  return `${paint("dim", localTime(at))}  ${oneLine(`${decision} to ${client}: ${action}${next === null ? "" : `; next: ${next}${outcome}`}`)}`;
}

function trialRows(trial: LessonTrial, isPatch: boolean): Row[] {
  const { id, at, pairs, sandboxed, scores, fixed, against, fingerprint, platform, result, runs, replay } = trial;
  const names = contestantNames(isPatch);
  const outcomes = CONTESTANTS.filter((each) => scores[each].runs > 0).map((each): Row => {
    const { runs: total, failed } = scores[each];
    const wanted = describeRun(CELL_OF[each], result?.contest);
    const isIts = (cell: (typeof CELL_OF)[typeof each]): boolean =>
      isPatch
        ? result?.cells[cell] === result?.cells[each === "avoid" ? "old/new" : "new/new"]
        : describeRun(cell, result?.contest) === wanted;
    const strip = scoredRuns((runs ?? []).filter(({ cell }) => isIts(cell))).map(({ passed }) =>
      passed ? "pass" : "fail",
    );
    return [names[each], `passed ${total - failed} of ${total}${strip.length > 0 ? `: ${strip.join(" ")}` : ""}`];
  });
  const tools = Object.entries(result?.candidate.environment.toolchain?.facts ?? {}).map((fact) => fact.join(" "));
  return [
    [
      "ran",
      `${localTime(at)}, ${count(pairs, "pair")}, ${sandboxed ? "sandboxed" : "no sandbox"}${result ? `, seed ${result.seed}` : ""}`,
    ],
    ...commandRows({
      against: against && `the skill's version ${lessonLabel(against)}`,
      compared: isPatch && result ? `${result.baseline.label} -> ${result.candidate.label}` : null,
    }),
    ...outcomes,
    ...commandRows({
      chaos: trial.chaos.join("; "),
      fixed: listSome(fixed),
      fingerprint: `${fingerprint.slice(0, 12)}: ${[platform, ...tools].join(", ")}`,
      logs: result ? `dojo show ${shortId(id)} --logs` : "on the machine that ran it",
      replay,
    }),
  ];
}
