import { fenced, ticksAround } from "../core/fences.ts";
import type { RankedResult } from "../core/result.ts";
import { count } from "../core/words.ts";
import { describeContestants, describeSummary } from "./grid.ts";
import { harmless, oneLine, shortId } from "./paint.ts";
import { factRows } from "./trial.ts";
import { describeMetric, headlineOf, quotesOf, testListsOf } from "./trial-text.ts";

const MOST_TESTS_LISTED = 20;
const LONGEST_NAME = 300;

/** For a pull request. All that comes from the repository or its output stands in code, where it cannot be markup or a mention. */
export function renderMarkdown(result: RankedResult): string {
  const { grid, scores, metric, candidates = [] } = result;
  const rows = (["old", "new"] as const).map(
    (side) =>
      `| **${side} source** | ${describeSummary(grid[`${side}/old`]).text} | ${describeSummary(grid[`${side}/new`]).text} |`,
  );
  const lists = testListsOf(result, MOST_TESTS_LISTED).map(({ label, shown, more }) => {
    const items = shown.map(({ name, file }) => `- ${code(name)}${file ? ` in ${code(file)}` : ""}`);
    return [`**${label}**`, "", ...items, ...(more > 0 ? [`- and ${more} more`] : [])].join("\n");
  });
  const ranking = candidates.map(
    ({ id, verdict, candidate, diffSize }, at) =>
      `${at + 1}. **${verdict}** ${code(candidate.label)}, ${count(diffSize, "line")}, trial ${code(shortId(id))}`,
  );
  return [
    `### Dojo: ${result.verdict}`,
    metric ? code(headlineOf(result)) : headlineOf(result),
    scores
      ? describeContestants(scores)
          .map(({ name, text }) => `- **${name}** ${text}`)
          .join("\n")
      : ["| | old tests | new tests |", "|---|---|---|", ...rows].join("\n"),
    ...lists,
    metric ? code(describeMetric(metric)) : "",
    ...quotesOf(result).map(({ title, text, isDiff }) => `${title}:\n\n${block(text, isDiff ? "diff" : "text")}`),
    ranking.join("\n"),
    [...factRows(result), ["trial", shortId(result.id)]]
      .map(([label, text = ""]) => `- ${label}: ${code(text, 2000)}`)
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function code(text: string, longest = LONGEST_NAME): string {
  const line = oneLine(text).slice(0, longest);
  const ticks = ticksAround(line);
  return ticks.length > 1 || line.trim() === "" ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

function block(text: string, language: string): string {
  return fenced(harmless(text), language);
}
