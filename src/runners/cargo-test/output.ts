import type { TestRecord } from "../probes/channel.ts";

const STATES: Record<string, TestRecord["state"]> = { ok: "pass", failed: "fail", FAILED: "fail", ignored: "skip" };
const DOC_TEST = /^test (.+?\.(?:rs|md)) - (.*?) ?\(line (\d+)\)(?: - [\w ]+)? \.\.\. (ok|FAILED|ignored)/;

/** What only Cargo's printed output tells: the documentation tests, and why each other test failed. */
export class CargoOutput {
  readonly messages = new Map<string, string>();
  readonly #docTests: { line: number; record: TestRecord & { file: string } }[] = [];
  #failing: string | undefined;

  add(text: string): void {
    const [, file = "", name, line, state = ""] = DOC_TEST.exec(text) ?? [];
    if (name !== undefined)
      this.#docTests.push({
        line: Number(line),
        record: { file, kind: "doctest", name: `doctest ${name}`.trim(), state: STATES[state] },
      });
    const heading = /^---- (.+) stdout ----$/.exec(text)?.[1];
    if (heading !== undefined || text === "failures:") this.#failing = heading;
    else if (this.#failing !== undefined)
      this.messages.set(this.#failing, `${this.messages.get(this.#failing) ?? ""}${text}\n`);
  }

  /** The examples of one item share a name and end in any order, so they are told apart by their order in the file. */
  docTests(): (TestRecord & { file: string })[] {
    return this.#docTests.sort((a, b) => a.line - b.line).map(({ record }) => record);
  }
}

/** The results in the harness's log. An entry is a state, then any lines of a reason, then the test's name. */
export function resultsInLog(log: string): Pick<TestRecord, "name" | "state">[] {
  const wholeLines = log.slice(0, log.lastIndexOf("\n") + 1);
  return wholeLines.split(/(?<=\n)(?=(?:ok |(?:failed|ignored):? ))/).flatMap((entry) => {
    const [, state = "", name] = /^(ok|failed|ignored)(?::[\s\S]*)? (\S+)\n$/.exec(entry) ?? [];
    return name === undefined ? [] : [{ name, state: STATES[state] }];
  });
}
