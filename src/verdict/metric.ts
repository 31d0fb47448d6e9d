import type { Cell } from "../core/cells.ts";
import type { Difference, Finding, Observation } from "../core/evidence.ts";
import { type MetricResult, type MetricSpec, WALL_TIME } from "../core/result.ts";
import { testId } from "../core/test-id.ts";
import { spreadOf } from "../stats/spread.ts";
import { isGreen } from "./test-states.ts";
import { type Pair, standings, type TrialState, wholeRunsOf } from "./trial-state.ts";

/** Both sides are measured with the new tests, so that editing a benchmark cannot pass for a gain. */
export function metricDifferences(trial: TrialState, pair: Pair): Difference[] {
  const { metric, cells } = trial;
  const measured = (cell: Cell): boolean =>
    metric != null && measureOf(metric, pair.runs.get(cells[cell])) !== undefined;
  if (!metric || cells["old/new"] === cells["new/new"] || !measured("old/new") || !measured("new/new")) return [];
  const test = testId("metric", "", metric.name);
  return [
    { kind: "better", test, passesOn: "new/new", failsOn: "old/new" },
    { kind: "worse", test, passesOn: "old/new", failsOn: "new/new" },
  ];
}

/** A sign test of "the usual gain exceeds the least effect": a smaller gain counts against, and only equality is a tie. */
export function metricOutcome(
  metric: MetricSpec,
  kind: "better" | "worse",
  old: Observation,
  now: Observation,
): Finding["outcome"] {
  const [before, after] = [measureOf(metric, old), measureOf(metric, now)];
  if (before === undefined || after === undefined || before === after) return "tie";
  const gain = (metric.higherIsBetter ? after - before : before - after) * (kind === "better" ? 1 : -1);
  return gain > (metric.relative ? (Math.abs(before) * metric.leastEffect) / 100 : metric.leastEffect) ? "win" : "loss";
}

export function metricResult(trial: TrialState): MetricResult | null {
  const { metric } = trial;
  if (!metric) return null;
  const { better, worse } = standings(trial);
  const [baseline = null, candidate = null] = (["old/new", "new/new"] as const).map((cell) =>
    spreadOf(wholeRunsOf(trial, cell).flatMap((run) => measureOf(metric, run) ?? [])),
  );
  const settled = baseline && candidate && better.open.length + worse.open.length === 0;
  const outcome =
    worse.confirmed.length > 0 ? "worse" : better.confirmed.length > 0 ? "better" : settled ? "same" : "unknown";
  return { ...metric, outcome, baseline, candidate };
}

/** A failing run's time is no measure of the work. A number that it reports, such as a count of leaks, is. */
function measureOf({ name }: MetricSpec, run: Observation | undefined): number | undefined {
  if (run === undefined || run.scope || run.reused) return undefined;
  return name !== WALL_TIME ? run.metric : isGreen(run) ? run.durationMs : undefined;
}
