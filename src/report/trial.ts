import { describeCell } from "../core/cells.ts";
import { formatDuration } from "../core/duration.ts";
import type { Question, TrialResult } from "../core/result.ts";
import { count, listSome } from "../core/words.ts";
import { commandLine } from "../shell/quote.ts";
import { renderGrid } from "./grid.ts";
import { harmless, oneLine, type Paint, shortId, VERDICT_STYLES } from "./paint.ts";

export type Row = [label: string, text: string];

export function renderTrial(result: TrialResult, paint: Paint, moreRows: Row[] = nextRows(result)): string {
  const { verdict, reason, confidence, excerpt } = result;
  const certainty = confidence === null ? "" : ` (confidence ${Math.min(confidence, 0.99).toFixed(2)})`;
  const log = excerpt && [
    paint("dim", `from the log (${describeCell(excerpt.cell)}):`),
    ...harmless(excerpt.text)
      .split("\n")
      .map((line) => `${paint("dim", "|")} ${line}`),
  ];
  const rows: Row[] = [
    ...questionRows(result),
    [
      "ran",
      `${count(result.pairs, "pair")} in ${formatDuration(result.durationMs)}, ${result.isolation}, seed ${result.seed}`,
    ],
    ...replayRows(result),
    ...Object.entries(result.kept ?? {}).map(([arm, path]): Row => ["kept", `${arm}: ${path}`]),
    ...result.notices.map(({ message }): Row => ["note", message]),
    ...moreRows,
  ];
  const blocks = [renderGrid(result, paint), ...(log ? [log] : []), renderRows(rows, paint)];
  const headline = `${paint("bold", paint(VERDICT_STYLES[verdict], verdict))}  ${oneLine(reason)}${certainty}`;
  return [headline, ...blocks.map((lines) => lines.map((line) => `  ${line}`).join("\n"))].join("\n\n");
}

export function questionRows({ baseline, candidate, command, folder, testFiles }: Question): Row[] {
  return [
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

function replayRows({ replay }: TrialResult): Row[] {
  if (replay === null) return [];
  const drift = replay.drift.length === 0 ? ["none: the fingerprint is the same"] : replay.drift;
  return [
    ["replay of", `${shortId(replay.of)}, which was ${replay.verdict ?? "unfinished"}`],
    ...drift.map((text): Row => ["drift", text]),
  ];
}

function nextRows({ id, recorded, verdict, candidate }: TrialResult): Row[] {
  if (!recorded) return [];
  if (verdict === "improved" && candidate.label !== "working tree") return [["next", `dojo apply ${shortId(id)}`]];
  const flag = verdict === "review" ? " --diff" : verdict === "improved" || verdict === "unchanged" ? "" : " --logs";
  return [["next", `dojo show ${shortId(id)}${flag}`]];
}
