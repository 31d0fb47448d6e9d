import { RUNNERS } from "./index.ts";

const TEST_FILE = /(?:^|[/._-])(?:test|spec)[._-][^/]*$/;

/**
 * The units, among those that hold tests, that a change to a test file concerns. Undefined for a helper, a fixture or
 * a setting, which may concern any.
 */
export function unitsConcerned(path: string, units: ReadonlySet<string>): string[] | undefined {
  const named = RUNNERS.map((runner) => runner.unitsConcerned?.(path, units)).filter((each) => each !== undefined);
  const concerned = [...new Set(named.length > 0 ? named.flat() : [path])].filter((unit) => units.has(unit));
  return concerned.length > 0 ? concerned : undefined;
}

/** The unit of a file that no run has reported yet, going by its name. Undefined for a helper. */
export function unitOfTestFile(path: string): string | undefined {
  const unit = RUNNERS.map((runner) => runner.unitOfTestFile?.(path)).find((each) => each !== undefined);
  return unit ?? (TEST_FILE.test(path) ? path : undefined);
}
