import { isFailing, type Observation } from "../core/evidence.ts";

/** What c8, nyc, borp, vitest, jest, pytest-cov and node:test print. */
const NOT_MET = new RegExp(
  [
    /ERROR: (?:Coverage for|Uncovered) .*(?:does not meet|exceed) .*threshold.*/,
    /Jest: .*(?:threshold.* not met|does not meet .*threshold|exceeds .*threshold|Coverage data for .* was not found).*/,
    /(?:FAIL Required test coverage of .* not reached|Coverage failure: total of).*/,
    /Error: [\d.]+% \w+ coverage does not meet threshold.*/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** The complaints about coverage, in a run that failed though each of its tests passed. */
export function unmetThresholds({ tests, succeeded, timedOut }: Observation, log: string): string | undefined {
  if (succeeded || timedOut || tests.size === 0 || [...tests.values()].some(isFailing)) return undefined;
  return log.match(NOT_MET)?.join("\n");
}
