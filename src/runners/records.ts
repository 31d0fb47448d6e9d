import { join } from "node:path";
import { isFailing, type TestState, testId } from "../core/evidence.ts";
import { listFolder, readText } from "../core/files.ts";
import type { TestRecord } from "./probes/channel.ts";

export interface TestResults {
  tests: Map<string, TestState>;
  /** Why each failing test failed, not yet redacted. */
  messages: Map<string, string>;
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
 * Gives each test its identity: its file from the root, its name, and its occurrence among tests of that name. `clean`
 * takes the reality's path and secrets out of names, which are stored.
 */
export function identify(records: readonly TestRecord[], clean: (text: string) => string): TestResults {
  const results: TestResults = { tests: new Map(), messages: new Map() };
  const ids = records.map(({ file = "", name }) => testId(file ?? "", name.replace(/[\r\n\0]+/g, " ")));
  const together = clean(ids.join("\n")).split("\n");
  const cleaned = together.length === ids.length ? together : ids.map(clean);
  const occurrences = new Map<string, number>();
  for (const [at, { file, name, state, message }] of records.entries()) {
    let id = cleaned[at] ?? "";
    if (state === undefined || (!file && name === "")) continue;
    const earlier = results.tests.get(id);
    if (name === "" && isFailing(earlier)) continue;
    if (name !== "" && earlier !== undefined) {
      occurrences.set(id, (occurrences.get(id) ?? 1) + 1);
      id = `${id} #${occurrences.get(id)}`;
    }
    results.tests.set(id, state);
    if (message && isFailing(state)) results.messages.set(id, message);
  }
  return results;
}
