import { SIDES, type Side } from "../../core/cells.ts";
import type { StepSummary } from "../../core/result.ts";
import { COVERAGE_THRESHOLD } from "../../core/steps.ts";
import { stateIn } from "../../verdict/test-states.ts";
import { type TrialState, viewOf } from "../../verdict/trial-state.ts";
import type { PreparedTrial } from "../context.ts";
import { memoryOf } from "./steps-memory.ts";

/** How each step went on either side, with that side's own tests. Housekeeping is listed only where it failed. */
export function summarizeSteps(trial: PreparedTrial, state: TrialState): StepSummary[] {
  const { runs } = viewOf(state);
  const resultsOn = (side: Side) => memoryOf(trial, side, state.cells[`${side}/${side}`]).history.latest();
  const [old, now] = [resultsOn("old"), resultsOn("new")];
  const summaries = new Map<string, StepSummary>();
  for (const { name, id, step } of now.length >= old.length ? [...now, ...old] : [...old, ...now]) {
    const [before, after] = [old, now].map((results) => results.find((each) => each.name === name)?.passed);
    if (step.isMinor && before !== false && after !== false) continue;
    // A reused baseline passed in all that it ran.
    const wasReused = runs["old/old"]?.reused && (step.kind === "test" || runs["old/old"].tests.has(id));
    summaries.set(name, {
      name,
      kind: step.kind,
      old: stateOf(before ?? (wasReused || undefined)),
      new: stateOf(after),
    });
  }
  const [before, after] = SIDES.map((side) => stateIn(runs[`${side}/${side}`], COVERAGE_THRESHOLD));
  const listed = [...summaries.values()];
  if (![before, after].includes("fail") || listed.some(({ kind }) => kind === "coverage")) return listed;
  const [oldState, newState] = [before, after].map((each) => stateOf(each && each === "pass"));
  return [
    ...listed,
    { name: COVERAGE_THRESHOLD.name, kind: "coverage", old: oldState ?? "not-run", new: newState ?? "not-run" },
  ];
}

function stateOf(passed: boolean | undefined): StepSummary["old"] {
  return passed === undefined ? "not-run" : passed ? "pass" : "fail";
}
