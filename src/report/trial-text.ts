import { describeRun } from "../core/contest.ts";
import { formatDuration } from "../core/duration.ts";
import {
  type MetricResult,
  type Spread,
  TEST_LISTS,
  type TestLists,
  type TestName,
  type TrialResult,
  WALL_TIME,
} from "../core/result.ts";
import { count, describeConfidence } from "../core/words.ts";
import { commandLine } from "../shell/quote.ts";

// What the text and Markdown reports both say.

const LIST_LABELS: Record<keyof TestLists, string> = {
  broken: "broken",
  edited: "edited",
  fixed: "fixed",
  stillFailing: "still failing",
  flaky: "flaky",
  knownFailing: "known to fail",
  removed: "renamed or removed",
  passWithoutFix: "new, but pass without the fix",
};

export function headlineOf({ reason, confidence }: Pick<TrialResult, "reason" | "confidence">): string {
  return confidence === null ? reason : `${reason} (${describeConfidence(confidence)})`;
}

/** Where the command is the only test, the headline has said it all. */
export function testListsOf(
  { tests, command, contest }: TrialResult,
  most: number,
): { label: string; shown: TestName[]; more: number }[] {
  const line = commandLine(command);
  if (contest?.check || Object.values(tests).every((list) => list.every(({ name }) => name === line))) return [];
  return TEST_LISTS.filter((list) => tests[list].length > 0).map((list) => ({
    label: LIST_LABELS[list],
    shown: tests[list].slice(0, most),
    more: Math.max(0, tests[list].length - most),
  }));
}

export function quotesOf({
  excerpt,
  testEdit,
  contest,
}: TrialResult): { title: string; text: string; isDiff: boolean }[] {
  return [
    ...(excerpt
      ? [
          {
            title: `from the log (${describeRun(contest && excerpt.cell === "old/new" ? "old/old" : excerpt.cell, contest)})`,
            text: excerpt.text,
            isDiff: false,
          },
        ]
      : []),
    ...(testEdit ? [{ title: "the change to the tests", text: testEdit, isDiff: true }] : []),
  ];
}

export function describeMetric({ name, baseline, candidate, leastEffect, relative }: MetricResult): string {
  const show = (value: number): string =>
    name === WALL_TIME ? formatDuration(value) : `${Number(value.toPrecision(4))}`;
  const side = (spread: Spread | null): string =>
    spread ? `${show(spread.median)} (${show(spread.lowerQuartile)} to ${show(spread.upperQuartile)})` : "not measured";
  const runs = count(candidate?.runs ?? 0, "run");
  return `${name} ${side(baseline)} -> ${side(candidate)}; medians and quartiles of ${runs}, least effect ${relative ? `${leastEffect}%` : show(leastEffect)}`;
}
