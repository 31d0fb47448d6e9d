import { Parser, type Result } from "tap-parser";
import type { TestRecord } from "./probes/channel.ts";

/** Results from a runner that prints TAP. Lines count only under a plan that they fulfil, so stray ones prove nothing. */
export function tapRecords(lines: readonly string[]): TestRecord[] {
  const records: TestRecord[] = [];
  for (const stream of splitStreams(lines)) {
    const found: TestRecord[] = [];
    const parser = new Parser();
    parser.on("result", ({ fullname: name, ok, skip, todo }: Result) => {
      found.push({
        file: undefined,
        name: name || `test ${found.length + 1}`,
        state: skip || todo ? "skip" : ok ? "pass" : "fail",
      });
    });
    parser.end(`${stream.join("\n")}\n`);
    const planned = stream.map((line) => /^1\.\.(\d+)/.exec(line)?.[1]).find(Boolean);
    const points = stream.filter((line) => /^(?:not )?ok\b/.test(line)).length;
    for (const record of found) if (Number(planned) === points || record.state === "fail") records.push(record);
  }
  return lines.some((line) => /^(?:1\.\.\d|TAP version)/.test(line)) ? records : [];
}

/** A command that runs several TAP programs prints several streams, each with its own plan at its start or its end. */
function splitStreams(lines: readonly string[]): string[][] {
  const streams: string[][] = [[]];
  let plan: "none" | "first" | "last" = "none";
  let points = false;
  for (const line of lines) {
    const isPlan = /^1\.\.\d/.test(line);
    if (line.startsWith("TAP version") || plan === "last" || (plan === "first" && isPlan)) {
      streams.push([]);
      [plan, points] = ["none", false];
    }
    streams.at(-1)?.push(line);
    if (isPlan) plan = points ? "last" : "first";
    points ||= /^(?:not )?ok\b/.test(line);
  }
  return streams;
}
