import { COVERAGE_THRESHOLD } from "./steps.ts";
import { isExtraCheck, type TestId, type TestKind } from "./test-id.ts";

/** What a narrowed run is asked for. The run says nothing of anything else. */
export interface RunScope {
  units: ReadonlySet<string>;
  /** The kinds of extra check that run too. */
  checks: ReadonlySet<TestKind>;
}

export function scopeOfUnits(units: Iterable<string>): RunScope {
  return { units: new Set(units), checks: new Set() };
}

/** Undefined, for a whole run, if any test's unit is unknown, or if coverage is among them. */
export function scopeOfTests(tests: readonly TestId[]): RunScope | undefined {
  const units = new Set(tests.filter((test) => !isExtraCheck(test)).map(({ unit }) => unit));
  if (units.has("") || tests.includes(COVERAGE_THRESHOLD)) return undefined;
  return { units, checks: new Set(tests.filter(isExtraCheck).map(({ kind }) => kind)) };
}

export function isInScope(test: TestId, scope: RunScope | undefined): boolean {
  return scope === undefined || (isExtraCheck(test) ? scope.checks.has(test.kind) : scope.units.has(test.unit));
}

/** As a stored run lists it. */
export function listScope({ units, checks }: RunScope): string[] {
  return [
    ...units,
    ...[...checks].map((kind) => (kind === "held-out" ? "(held out)" : kind === "step" ? "(steps)" : "(chaos)")),
  ];
}
