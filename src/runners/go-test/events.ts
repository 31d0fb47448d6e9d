import type { TestRecord } from "../probes/channel.ts";

interface Event {
  Action: string;
  Package?: string;
  /** In place of `Package`, on what the compiler prints. */
  ImportPath?: string;
  Test?: string;
  Output?: string;
}

export const UNFINISHED = "dojo: the test binary exited before its tests had run";
const STATES: Record<string, TestRecord["state"]> = { run: "error", pass: "pass", fail: "fail", skip: "skip" };

export interface GoListener {
  /** How the command asked for its output. */
  style: "json" | "verbose" | "quiet";
  folderOf(importPath: string): string;
  report(record: TestRecord): void;
  onEvent?(importPath: string, action: string, test: string, output: string): void;
}

/** Takes each line of `go test -json`, reports the results in it, and returns what the command would have printed. */
export function goEventReader({ style, folderOf, report, onEvent }: GoListener): (line: string) => string {
  const outputs = new Map<string, string>();
  const packages = new Map<string, Map<string, TestRecord>>();
  return (line) => {
    const event = eventIn(line);
    if (event === undefined) return `${line}\n`;
    const { Action, ImportPath = "", Package = ImportPath.replace(/ .*/, ""), Test = "", Output = "" } = event;
    onEvent?.(Package, Action, Test, Output);
    const key = `${Package} ${Test}`;
    const output = Action === "run" ? "" : (outputs.get(key) ?? "") + (Output.startsWith("=== ") ? "" : Output);
    outputs.set(key, output);
    const tests = packages.get(Package) ?? new Map<string, TestRecord>();
    packages.set(Package, tests);
    const message = Action === "fail" ? output : undefined;
    const record = { key, file: folderOf(Package), name: Test, state: STATES[Action], message };
    if (Test === "") {
      if (Action === "fail" && ![...tests.values()].some(({ state }) => state === "fail"))
        report({ ...record, state: "error" });
    } else if (record.state !== undefined && tests.get(Test)?.state !== "fail") {
      // Under -count or -cpu a test runs several times, and one failure fails it.
      tests.set(Test, record);
      report(record);
    }
    if (Output.includes(UNFINISHED)) for (const test of tests.values()) report({ ...test, state: undefined });

    if (style === "json") return `${line}\n`;
    if (style === "verbose") return Output;
    if (Test === "") return Output === "PASS\n" ? "" : Output;
    return Action === "fail" || Output.startsWith("panic: ") ? output : "";
  };
}

/** What the go command and its tools print by themselves is not wrapped in events. */
function eventIn(line: string): Event | undefined {
  try {
    const event = JSON.parse(line) as Event;
    return typeof event.Action === "string" ? event : undefined;
  } catch {
    return undefined;
  }
}
