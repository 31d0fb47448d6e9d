import { writeSync } from "node:fs";
import Module from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { before, detach, narrowing, report, SEPARATOR, type TestRecord, wanted } from "../probes/channel.ts";
import type { NodeProbe } from "../probes/probe.ts";

interface Test {
  name: string;
  _skip?: boolean;
  _todo?: boolean;
  on(event: string, listener: (value: never) => void): void;
}

interface Assertion {
  ok?: boolean;
  todo?: boolean;
  name?: string;
  at?: string;
  expected?: unknown;
  actual?: unknown;
}

let nextKey = 0;

export const probe: NodeProbe = {
  modules: [
    [/\/node_modules\/tape\/lib\/results\.js$/, probeTape],
    [/\/node_modules\/tape\/bin\/import-or-require\.js$/, narrowTape],
  ],
  command: [/\/tape\/bin\/tape$/, probeTapeCommand],
};

/** Follows tape's test objects. Its TAP cannot tell a comment from a test, nor a failed test from one never started. */
function probeTape(results: { prototype: object }): void {
  before(results.prototype, "push", (_: unknown, test: Test) => {
    detach();
    follow(test, loadingFile(), []);
  });
}

/** tape 5's command loads each file through this function. */
function narrowTape(load: (file: string) => unknown): (file: string) => unknown {
  const isWanted = wanted();
  return (file) => (isWanted(resolve(file)) ? load(file) : undefined);
}

function probeTapeCommand(command: string): void {
  narrowOldTape(command);
  // When its pattern matches no file, tape prints nothing and exits 0.
  process.on("exit", (code) => {
    if (code === 0 && nextKey === 0 && narrowing() === undefined) writeSync(2, "[dojo: tape found no test]\n");
  });
}

/** tape 4's command requires each file itself. */
function narrowOldTape(command: string): void {
  const isWanted = wanted();
  const { require: load } = Module.prototype;
  Module.prototype.require = function (this: Module, id: string) {
    return this.filename !== command || isWanted(id) ? load.call(this, id) : undefined;
  };
}

function follow(test: Test, file: string | undefined, parents: string[]): void {
  const path = [...parents, test.name];
  const record: TestRecord = { key: nextKey++, file, name: path.join(SEPARATOR) };
  const settle = (state: TestRecord["state"], message?: string): void =>
    report(Object.assign(record, { state, message }));
  test.on("prerun", () => settle(test._skip || test._todo ? "skip" : "error"));
  test.on("test", (child: Test) => follow(child, file, path));
  test.on("result", (result: Assertion | string) => {
    const counts = record.state !== undefined && record.state !== "fail";
    if (counts && typeof result === "object" && !result.ok && !result.todo) settle("fail", describe(result));
  });
  test.on("end", () => record.state === "error" && settle("pass"));
}

function describe(assertion: Assertion): string {
  const values = (["expected", "actual"] as const)
    .filter((key) => key in assertion)
    .map((key) => `${key}: ${inspect(assertion[key])}`);
  return [assertion.name, ...values, assertion.at && `at ${assertion.at}`].filter(Boolean).join("\n");
}

/** The module whose top level is running, which a helper that wraps `test()` does not hide. */
function loadingFile(): string | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName());
  Error.stackTraceLimit = 50;
  const files = new Error().stack as unknown as (string | undefined)[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const loader = files.findIndex((file) => file?.startsWith("node:internal/"));
  const file = files
    .slice(0, loader < 0 ? undefined : loader)
    .findLast((each) => each && !each.includes("/node_modules/"));
  return file?.startsWith("file:") ? fileURLToPath(file) : file;
}
