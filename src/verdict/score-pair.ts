import { type Difference, type Finding, isFailing, type TestState } from "../core/evidence.ts";
import { isStep } from "../core/test-id.ts";
import { differencesIn } from "./differences.ts";
import { metricDifferences, metricOutcome } from "./metric.ts";
import { addFinding, isDormant, isOutdated, isSetAside, keyOf, type Tally } from "./tallies.ts";
import { stateIn } from "./test-states.ts";
import { type Pair, type TrialState, viewOf } from "./trial-state.ts";
import { renameVaryingTests } from "./varying-names.ts";

/**
 * Takes in a finished pair and returns what it added to the evidence. A pair counts only for differences selected
 * before it ran: the one that suggested a difference cannot also confirm it.
 */
export function scorePair(trial: TrialState, pair: Pair): Finding[] {
  const findings: Finding[] = [];
  const note = ({ kind, test, passesOn, failsOn, byAbsence }: Difference, outcome: Finding["outcome"]): void => {
    const finding = { kind, test, passesOn, failsOn, byAbsence, outcome };
    addFinding(trial.tallies, finding, "now");
    findings.push(finding);
  };
  const usedCachedBaseline = viewOf(trial).runs["old/old"]?.reused ?? false;
  trial.pairs.push(pair);
  const retired = renameVaryingTests(trial);
  for (const tally of [...trial.tallies.values()]) if (retired.has(tally.test)) note(tally, "renamed");
  const isNarrowed = [...pair.shuffled].some((tree) => pair.runs.get(tree)?.scope);
  const isResumed = [...pair.runs.values()].some((run) => run.isResumed);

  for (const tally of [...trial.tallies.values()].filter((known) => !isSetAside(known))) {
    const outcome = outcomeOf(trial, pair, tally);
    if (outcome === undefined) continue;
    note(tally, outcome);
    if (isNarrowed || isResumed) tally.reach ??= outcome === "win" ? "narrow" : "wide";
    // The reused baseline passed, but today's does not.
    const wasMisled =
      usedCachedBaseline &&
      !isNarrowed &&
      !isResumed &&
      tally.kind === "broken" &&
      tally.wins === 0 &&
      !passes(trial, pair, tally);
    if (wasMisled || isOutdated(tally)) note(tally, "outdated");
  }
  const outdated = findings.some(({ outcome }) => outcome === "outdated");
  const selects = pair.purpose === "first" || (!isNarrowed && (pair.purpose === "widen" || pair.purpose === "rerun"));
  if (selects || retired.size > 0 || (outdated && !usedCachedBaseline)) {
    for (const difference of [...differencesIn(trial), ...metricDifferences(trial, pair)]) {
      const known = trial.tallies.get(keyOf(difference));
      if (known === undefined || (isDormant(known) && known.test.kind !== "metric")) note(difference, "selected");
    }
  }
  return findings;
}

function outcomeOf({ cells, metric }: TrialState, pair: Pair, tally: Tally): Finding["outcome"] | undefined {
  const [good, bad] = [tally.passesOn, tally.failsOn].map((cell) =>
    pair.shuffled.has(cells[cell]) ? pair.runs.get(cells[cell]) : undefined,
  );
  if (good === undefined || bad === undefined) return undefined;
  if (tally.kind === "better" || tally.kind === "worse") {
    const [old, now] = tally.kind === "better" ? [bad, good] : [good, bad];
    return metric && !old.scope ? metricOutcome(metric, tally.kind, old, now) : undefined;
  }
  const states = [good, bad].map((run) => stateIn(run, tally.test));
  // A step that a narrowed run did not reach must widen the runs that follow.
  if (good.scope && states.includes(undefined) && !(isStep(tally.test) && good.scope.checks.has("step")))
    return undefined;
  // The same measure on both sides, so that with no effect a win and a loss are equally likely.
  const [first, second] = states.map((state: TestState | undefined) =>
    tally.byAbsence ? !isFailing(state) : state === "pass",
  );
  return first === second ? "tie" : first ? "win" : "loss";
}

function passes({ cells }: TrialState, pair: Pair, { passesOn, test }: Tally): boolean {
  return stateIn(pair.runs.get(cells[passesOn]), test) === "pass";
}
