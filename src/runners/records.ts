import { join } from "node:path";
import { isFailing, type TestState } from "../core/evidence.ts";
import { listFolder, readText } from "../core/files.ts";
import { type TestId, testId, wholeUnit } from "../core/test-id.ts";
import type { TestRecord } from "./probes/channel.ts";

export interface TestResults {
  tests: Map<TestId, TestState>;
  /** Why each failing test failed, not yet redacted. */
  messages: Map<TestId, string>;
}

/** What the probes wrote. Each process has a file of its own, and a killed one may leave half a line. */
export function readRecords(reportFolder: string): TestRecord[] {
  return listFolder(reportFolder)
    .filter((name) => name.endsWith(".jsonl"))
    .sort()
    .flatMap((name) => {
      const lines = (readText(join(reportFolder, name)) ?? "").split("\n").slice(0, -1);
      const latest = new Map<string | number, TestRecord>();
      for (const [at, line] of lines.entries()) {
        const record = JSON.parse(line) as TestRecord;
        latest.set(record.key ?? -1 - at, record);
      }
      return [...latest.values()];
    });
}

/**
 * Gives each test its identity: its unit, its name, and its occurrence among tests of that name. `relative` takes the
 * reality's path out of both. `mask` takes secrets out of names, which are stored.
 */
export function identify(
  records: readonly TestRecord[],
  relative: (text: string) => string,
  mask: (text: string) => string,
): TestResults {
  const results: TestResults = { tests: new Map(), messages: new Map() };
  const units = new Map([...new Set(records.map(({ file }) => file))].map((file) => [file, relative(file ?? "")]));
  const names = inOnePass(
    records.map(({ name }) => name.replace(/[\r\n\0]+/g, " ")),
    (text) => mask(relative(text)),
  );
  const occurrences = new Map<TestId, number>();
  for (const [at, { file, kind = "test", state, message }] of records.entries()) {
    const [unit, name] = [units.get(file) ?? "", names[at] ?? ""];
    if (state === undefined || (!file && name === "")) continue;
    let id = name === "" ? wholeUnit(unit) : testId(kind, unit, name);
    const earlier = results.tests.get(id);
    if (name === "" && isFailing(earlier)) continue;
    if (name !== "" && earlier !== undefined) {
      occurrences.set(id, (occurrences.get(id) ?? 1) + 1);
      id = testId(kind, unit, `${name} #${occurrences.get(id)}`);
    }
    results.tests.set(id, state);
    if (message && isFailing(state)) results.messages.set(id, message);
  }
  return results;
}

/** One call for a hundred thousand names is far faster than one for each, unless it joins some of them. */
function inOnePass(lines: string[], change: (text: string) => string): string[] {
  const changed = change(lines.join("\n")).split("\n");
  return changed.length === lines.length ? changed : lines.map(change);
}
