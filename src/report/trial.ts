import { describeSweep } from "../core/chaos.ts";
import { formatDuration } from "../core/duration.ts";
import type { RankedResult, StepSummary, TrialInputs, TrialResult } from "../core/result.ts";
import { count, listSome } from "../core/words.ts";
import { commandLine } from "../shell/quote.ts";
import { renderGrid } from "./grid.ts";
import { harmless, oneLine, type Paint, renderDiff, shortId, VERDICT_STYLES, VERDICT_WIDTH } from "./paint.ts";
import { drawSweep } from "./sweep.ts";
import { describeMetric, headlineOf, quotesOf, testListsOf } from "./trial-text.ts";

export type Row = [label: string, text: string];

const MOST_TESTS_LISTED = 10;

export function renderTrial(result: RankedResult, paint: Paint, moreRows: Row[] = nextRows(result)): string {
  const tests = testListsOf(result, MOST_TESTS_LISTED).flatMap(({ label, shown, more }): Row[] => [
    ...shown.map(({ name, file }, at): Row => [at === 0 ? label : "", file ? `${name}  (${file})` : name]),
    ...(more > 0 ? [["", `and ${more} more`] as Row] : []),
  ]);
  const quotes = quotesOf(result).map(({ title, text, isDiff }) => [
    paint("dim", `${title}:`),
    ...(isDiff ? renderDiff(text, paint) : harmless(text)).split("\n").map((line) => `${paint("dim", "|")} ${line}`),
  ]);
  const findings = [...tests, ...(result.metric ? [["metric", describeMetric(result.metric)] as Row] : [])];
  const blocks = [
    renderGrid(result, paint),
    result.storm?.sweep ? drawSweep(result.storm.sweep, paint) : [],
    renderRows(findings, paint),
    ...quotes,
    renderRanking(result, paint),
    renderRows([...factRows(result), ...moreRows], paint),
  ];
  const headline = `${paint("bold", paint(VERDICT_STYLES[result.verdict], result.verdict))}  ${oneLine(headlineOf(result))}`;
  const filled = blocks.filter((lines) => lines.length > 0);
  return [headline, ...filled.map((lines) => lines.map((line) => `  ${line}`).join("\n"))].join("\n\n");
}

export function factRows(result: TrialResult): Row[] {
  const ran = [
    `${count(result.pairs, "pair")} in ${formatDuration(result.durationMs)}`,
    ...(result.worker ? [`on ${result.worker}`] : []),
    result.isolation,
    ...(result.sandbox ? ["sandboxed"] : []),
    ...(Object.values(result.grid).every(({ tests }) => tests === null) ? ["by exit code"] : []),
    ...(result.grid["old/old"].reused ? ["baseline reused"] : []),
    `seed ${result.seed}`,
  ];
  return [
    ...questionRows(result),
    ...stepRows(result),
    ...chaosRows(result),
    ["ran", ran.join(", ")],
    ...replayRows(result),
    ...Object.entries(result.kept ?? {}).map(([arm, path]): Row => ["kept", `${arm}: ${path}`]),
    ...result.notices.map(({ message }): Row => ["note", message]),
  ];
}

function renderRanking({ candidates = [] }: RankedResult, paint: Paint): string[] {
  return candidates.map(({ id, verdict, candidate, diffSize }, at) => {
    const outcome = paint(VERDICT_STYLES[verdict], verdict.padEnd(VERDICT_WIDTH));
    return `${at + 1}. ${shortId(id)}  ${outcome}  ${oneLine(candidate.label)}  ${paint("dim", `(${count(diffSize, "line")})`)}`;
  });
}

/** A row for each command that is there. A line break shows, since it can end a comment. */
export function commandRows(commands: Record<string, string | null | undefined>): Row[] {
  return Object.entries(commands).flatMap(([label, line]): Row[] =>
    line ? [[label, line.replaceAll("\n", " ⏎ ")]] : [],
  );
}

export function questionRows(question: Omit<TrialInputs, "metric">): Row[] {
  const { baseline, candidate, command, folder, testFiles, contest } = question;
  if (contest) {
    const { reset, given, avoid, check } = contest;
    return commandRows({ reset, given, avoid, prefer: commandLine(command), check, in: folder });
  }
  return [
    ...commandRows({ task: question.task }),
    ["compared", `${baseline.label} -> ${candidate.label}`],
    ["command", `${commandLine(command)}${folder === "" ? "" : `  (in ${folder})`}`],
    ["as tests", testFiles.length === 0 ? "no changed file, so both columns show the same runs" : listSome(testFiles)],
  ];
}

export function renderRows(rows: readonly Row[], paint: Paint): string[] {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(
    ([label, text]) => `${paint(label === "note" ? "yellow" : "dim", label.padEnd(width))}  ${oneLine(text)}`,
  );
}

function stepRows({ steps = [] }: TrialResult): Row[] {
  const words = (state: StepSummary["old"]): string => state.replace("-", " ");
  return steps.map(({ name, kind, old, new: now }) => ["step", `${name} (${kind}): ${words(old)} -> ${words(now)}`]);
}

function chaosRows({ chaos, storm }: TrialResult): Row[] {
  if (chaos === undefined) return [];
  const fixtures = chaos.fixtures.join(" with ");
  if (storm === undefined) return [["chaos", `none: this is the control for ${fixtures}`]];
  return [
    ["chaos", fixtures],
    ...(storm.sweep ? [["swept", describeSweep(storm.sweep)] as Row] : []),
    ...storm.faults.map(
      ({ fault, fired }): Row => [
        "fault",
        `${fault}: fired ${count(fired.old, "time")} on the baseline, ${fired.new} on the candidate`,
      ],
    ),
    ...storm.probes.map(
      ({ said }): Row => ["health", `baseline: ${said.old ?? "not run"}; candidate: ${said.new ?? "not run"}`],
    ),
    ["control", `${storm.control.verdict} with no faults (trial ${shortId(storm.control.id)})`],
  ];
}

function replayRows({ replay }: TrialResult): Row[] {
  if (replay === null) return [];
  const drift = replay.drift.length === 0 ? ["none: the fingerprint is the same"] : replay.drift;
  return [
    ["replay of", `${shortId(replay.of)}, which was ${replay.verdict ?? "unfinished"}`],
    ...drift.map((text): Row => ["drift", text]),
  ];
}

export function nextRows({ id, recorded, verdict, candidate, contest }: TrialResult): Row[] {
  if (!recorded) return [];
  if (contest) return [["next", `dojo show ${shortId(id)} --logs`]];
  if (verdict === "improved" && candidate.label !== "working tree") return [["next", `dojo apply ${shortId(id)}`]];
  const flag = verdict === "review" ? " --diff" : verdict === "improved" || verdict === "unchanged" ? "" : " --logs";
  return [["next", `dojo show ${shortId(id)}${flag}`]];
}
