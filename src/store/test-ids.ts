import { type TestId, testId, WHOLE_COMMAND, wholeUnit } from "../core/test-id.ts";

/** Stores before version 6 hold an id as text: its unit and its name, with a NUL between them. */
export function readTestId(stored: TestId | string): TestId {
  if (typeof stored !== "string") return testId(stored.kind, stored.unit, stored.name);
  if (stored === "") return WHOLE_COMMAND;
  const [unit = "", name] = stored.split("\0");
  if (name === undefined) return testId("metric", "", stored);
  if (unit === "(held out)") return testId("held-out", "", name);
  if (unit === "(chaos)") return testId("health-check", "", name);
  return name === "" ? wholeUnit(unit) : testId(name.startsWith("doctest") ? "doctest" : "test", unit, name);
}
